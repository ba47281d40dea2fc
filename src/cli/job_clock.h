#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/system.h"
#include "cli/common_flags.h"

namespace gan::cli {

/// Times a job from when its models are loaded, and shows its progress as the user has asked. From then on there are
/// files to finish, so an interrupt no longer ends the process at once.
class JobClock {
 public:
  /// Without a total there is no progress to show.
  void start(std::optional<int64_t> total, const Reporting& reporting) {
    catch_interrupts();
    start_ = Clock::now();
    total_ = total.value_or(0);
    if (reporting.quiet || total_ <= 0) return;
    const bool json_would_cross_the_bar = reporting.json && terminal_columns(stdout);
    progress_.emplace(total_, json_would_cross_the_bar ? std::nullopt : terminal_columns(stderr));
  }

  void update(int64_t done) {
    if (progress_) progress_->update(std::min(done, total_), seconds());
  }

  /// One of those that `update` will count took no work.
  void skip() {
    if (progress_) progress_->skip();
  }

  /// Erases the bar, and gives the seconds since the start.
  double stop() {
    progress_.reset();
    return seconds();
  }

 private:
  using Clock = std::chrono::steady_clock;

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  Clock::time_point start_ = Clock::now();
  int64_t total_ = 0;
  std::optional<Progress> progress_;
};

inline void warn_if_interrupted() {
  if (interrupted()) log::warning("Interrupted. To go on, run the same command with --resume.");
}

}  // namespace gan::cli
