#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gan::pipelines {

/// Seeds in the order given, each once. Ranges are never expanded.
class Seeds {
 public:
  /// Reads "7" or "0,1,4-6". A seed that comes again is dropped. Throws a UsageError that quotes the bad part.
  explicit Seeds(std::string_view text = "0");

  int64_t size() const;
  uint32_t operator[](int64_t index) const;

 private:
  struct Range {
    int64_t index;  ///< of its first seed
    uint32_t first, last;
  };
  std::vector<Range> ranges_;
};

}  // namespace gan::pipelines
