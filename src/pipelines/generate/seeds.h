#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gan::generate {

/// Seeds in the order given. Ranges are never expanded.
class Seeds {
 public:
  enum class Repeats { kDropped, kKept };

  /// Reads "7" or "0,1,4-6". Throws a UsageError that quotes the bad part.
  explicit Seeds(std::string_view text = "0", Repeats repeats = Repeats::kDropped);

  int64_t size() const;
  uint32_t operator[](int64_t index) const;
  bool contains(uint32_t seed) const;
  uint32_t largest() const;
  /// The seeds in the form that the constructor reads.
  std::string text() const;

 private:
  struct Range {
    int64_t index;  ///< of its first seed
    uint32_t first, last;
  };
  std::vector<Range> ranges_;
};

}  // namespace gan::generate
