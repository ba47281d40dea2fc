#include "containers/limits.h"

#include "containers/content_error.h"

namespace gan::containers {

void Budget::spend(uint64_t count, uint64_t bytes_each) {
  if (count > left_ / bytes_each) throw beyond_limit("its tensors would take far more memory than the file holds");
  left_ -= count * bytes_each;
}

}  // namespace gan::containers
