#include "pipelines/generate/reporter.h"

namespace gan::pipelines {

void Reporter::report(int64_t place, PictureResult result) {
  const std::scoped_lock lock(mutex_);
  if (!result.error.empty()) ++failures_;
  early_.emplace(place, std::move(result));
  while (const auto due = early_.extract(next_)) {
    ++next_;
    if (listener_) listener_(due.mapped());
  }
}

}  // namespace gan::pipelines
