#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/progress.h"
#include "cli/common_flags.h"
#include "cli/second_look.h"
#include "jobs/output.h"

namespace gan::cli {

/// Tells the user how any job goes: progress, each failure, JSON lines if asked for, and a summary.
class Report {
 public:
  /// `noun` is what the summary counts, such as "picture". `counts_faces` is for a job that looks for faces.
  Report(std::string noun, const Reporting& reporting, bool counts_faces = false)
      : noun_(std::move(noun)), reporting_(reporting), counts_faces_(counts_faces) {}

  /// The observer to run the job with, which reports to this object.
  jobs::Observer observer();
  /// Prints a result that is no file, with or without --json.
  void print(const jobs::Output::Json& line);

  /// Logs the summary, and gives the exit status.
  int finish(int64_t failures);

  /// The time since the models were loaded.
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  void start(std::optional<int64_t> total);
  void show_progress(int64_t total);
  void advance(int64_t done, int64_t total, const std::string& remark);
  void move_bar(double outputs, const std::string& remark);
  void add(const jobs::Output& output);
  void add_faces(const jobs::Output& output);
  void add_written(const jobs::Output& output);
  void add_failure(const jobs::Output& output);
  void add_grid(const jobs::Output& grid);

  /// Such as "3 pictures and 1 video".
  std::string describe(int64_t outputs, int64_t videos) const;

  std::string noun_;
  Reporting reporting_;
  bool counts_faces_;
  Clock::time_point start_ = Clock::now(), work_start_;
  int64_t total_ = 0;
  std::optional<Progress> progress_;  ///< of the outputs if there is a `total_`, and otherwise of the work at hand
  bool printed_ = false;
  int64_t written_ = 0, skipped_ = 0, failed_ = 0, faces_ = 0;
  int64_t videos_written_ = 0, videos_skipped_ = 0;  ///< among pictures
  double reached_ = 0;                               ///< where the bar stands, in outputs
  jobs::Output::Json last_source_;  ///< the photo or frame of the output before, which may have several
  SecondLook second_look_;
  std::filesystem::path place_;  ///< the one file, or the deepest folder, that holds all that was written
  std::filesystem::path grid_;
  std::string failures_are_;  ///< such as "lines "
  std::vector<std::string> first_failures_;
};

}  // namespace gan::cli
