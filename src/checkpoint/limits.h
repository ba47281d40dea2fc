// Resource limits for untrusted files. Each limit is checked before the memory is taken; the docs list them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "checkpoint/content_error.h"

namespace gan::checkpoint {

inline constexpr uint64_t kMaxFileBytes = uint64_t{8} << 30;
inline constexpr size_t kMaxJsonBytes = size_t{8} << 20;
inline constexpr size_t kMaxZipDirectoryBytes = size_t{1} << 20;
inline constexpr int kMaxNesting = 200;
inline constexpr size_t kMaxPickleSteps = 2'000'000;
inline constexpr size_t kMaxKeyBytes = 1024;
inline constexpr size_t kMaxAxes = 16;

/// Throws a ContentError if a file of this size is larger than kMaxFileBytes.
void check_file_size(uint64_t bytes, std::string_view cure = kSaveTheGeneratorAlone);

/// The memory that a file's contents may take once inflated, decoded and widened to float32. Without a bound, a few
/// bytes could describe terabytes through a zero stride, a shared storage or a zip bomb.
class Budget {
 public:
  explicit Budget(uint64_t file_bytes, std::string_view cure = kSaveTheGeneratorAlone)
      : left_(kGrowth * file_bytes + kAllowance), cure_(cure) {}

  /// Charges `count` items of `bytes_each` to the budget. Throws a ContentError if that is more than is left.
  void spend(uint64_t count, uint64_t bytes_each = 1);

 private:
  static constexpr uint64_t kGrowth = 8;
  static constexpr uint64_t kAllowance = uint64_t{64} << 20;

  uint64_t left_;
  std::string_view cure_;
};

}  // namespace gan::checkpoint
