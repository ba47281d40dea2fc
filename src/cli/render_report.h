#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/job_clock.h"
#include "pipelines/generate/job.h"

namespace gan::cli {

/// Tells the user how a rendering job goes: progress, each failure, JSON lines if asked for, and a summary.
class RenderReport {
 public:
  /// `noun` is what the summary counts, such as "picture".
  RenderReport(std::string noun, const Reporting& reporting) : noun_(std::move(noun)), reporting_(reporting) {}

  /// It reports to this object.
  pipelines::Observer observer();
  /// Logs the summary, and gives the exit status.
  int finish(int64_t failures);

 private:
  void add(const pipelines::PictureResult& picture);
  void add_sheet(const pipelines::PictureResult& sheet);
  void note_failure(const pipelines::PictureKey& key);

  std::string noun_;
  Reporting reporting_;
  JobClock clock_;
  int64_t written_ = 0, skipped_ = 0, failed_ = 0;
  std::filesystem::path place_;  ///< the one file or the one folder that has them all; empty if there is none
  std::filesystem::path sheet_;
  std::string failures_are_;
  std::vector<std::string> first_failures_;
};

}  // namespace gan::cli
