#pragma once

#include <string>
#include <vector>

#include "cli/job_clock.h"
#include "pipelines/restore/job.h"

namespace gan::cli {

/// Tells the user how a faces job goes: progress, each failure, JSON lines if asked for, and a summary.
class FacesReport {
 public:
  /// `job` must outlive it.
  FacesReport(const pipelines::restore::Job& job, const Reporting& reporting) : job_(job), reporting_(reporting) {}

  void start(std::optional<int64_t> results) { clock_.start(results, reporting_); }
  void add(const pipelines::restore::Result& result);
  void finish();

 private:
  const pipelines::restore::Job& job_;
  Reporting reporting_;
  JobClock clock_;
  int64_t done_ = 0, faces_ = 0, skipped_ = 0, failed_ = 0;
  std::vector<std::string> first_failures_;
};

}  // namespace gan::cli
