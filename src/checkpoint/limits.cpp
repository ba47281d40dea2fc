#include "checkpoint/limits.h"

namespace gan::checkpoint {

void check_file_size(uint64_t bytes, std::string_view cure) {
  if (bytes > kMaxFileBytes) throw beyond_limit_with_cure(cure, "it is larger than ", kMaxFileBytes >> 30, " GiB");
}

void Budget::spend(uint64_t count, uint64_t bytes_each) {
  if (count > left_ / bytes_each) {
    throw beyond_limit_with_cure(cure_, "its tensors would take far more memory than the file holds");
  }
  left_ -= count * bytes_each;
}

}  // namespace gan::checkpoint
