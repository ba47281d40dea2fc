#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "cli/common_flags.h"
#include "cli/progress.h"
#include "pipelines/images.h"

namespace gan::cli {

/// Tells the user how an images job goes: progress, each failure, JSON lines if asked for, and a summary.
class RenderReport {
 public:
  RenderReport(int64_t total, const Reporting& reporting) : total_(total), reporting_(reporting) {}

  /// The model is loaded, and the clock starts.
  void start();
  void add(const pipelines::PictureResult& picture);
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  int64_t total_;
  Reporting reporting_;
  Clock::time_point start_ = Clock::now();
  std::optional<Progress> progress_;
  int64_t written_ = 0, failed_ = 0;
  std::filesystem::path last_written_;
  std::vector<uint32_t> first_failed_seeds_;
};

}  // namespace gan::cli
