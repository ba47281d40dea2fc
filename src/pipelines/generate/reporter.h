#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "pipelines/generate/job.h"

namespace gan::pipelines {

/// Passes results on in the job's order, whichever thread has one first.
class Reporter {
 public:
  explicit Reporter(std::function<void(const PictureResult&)> listener) : listener_(std::move(listener)) {}

  /// The next place in the order. For one thread only.
  int64_t reserve() { return reserved_++; }
  void report(int64_t place, PictureResult result);

  int64_t failures() const { return failures_; }

 private:
  std::function<void(const PictureResult&)> listener_;
  int64_t reserved_ = 0;
  std::mutex mutex_;
  std::map<int64_t, PictureResult> early_;
  int64_t next_ = 0, failures_ = 0;
};

}  // namespace gan::pipelines
