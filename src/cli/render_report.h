#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "cli/job_clock.h"
#include "pipelines/images.h"

namespace gan::cli {

/// Tells the user how an images job goes: progress, each failure, JSON lines if asked for, and a summary.
class RenderReport {
 public:
  RenderReport(int64_t total, const Reporting& reporting) : total_(total), reporting_(reporting) {}

  /// The model is loaded, and the clock starts.
  void start() { clock_.start(total_, reporting_); }
  void add(const pipelines::PictureResult& picture);
  void finish();

 private:
  int64_t total_;
  Reporting reporting_;
  JobClock clock_;
  int64_t written_ = 0, failed_ = 0;
  std::filesystem::path last_written_;
  std::vector<uint32_t> first_failed_seeds_;
};

}  // namespace gan::cli
