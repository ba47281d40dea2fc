#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gan {

/// Shows how a long job goes: as a bar on a terminal, and otherwise as a line in the log now and then.
class Progress {
 public:
  enum class Unit { kItems, kBytes };

  /// `total` is 0 if it is not known. `columns` is the terminal's width, or nothing for plain lines. `head_start` was
  /// done before the clock started.
  Progress(int64_t total, std::optional<int> columns, Unit unit = Unit::kItems, int64_t head_start = 0);
  /// Erases the bar.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `done` items have taken `seconds`. `remark` follows the figures. `part` is how far work on the
  /// further items has got, in items, and moves the bar and the time left. Most calls print nothing.
  void update(int64_t done, double seconds, std::string remark = "", double part = 0);
  /// One of the items that will be counted as done took no work, and is left out of the rate.
  void skip() { ++head_start_; }

 private:
  /// Such as "40/100  8.0/s  0:08 left", or "40.0/100.0 MB  8.0 MB/s  0:08 left".
  std::string figures(int64_t done, double seconds) const;
  std::string bar(int64_t done, double seconds) const;

  int64_t total_;
  std::optional<int> columns_;
  Unit unit_;
  int64_t head_start_;
  double last_shown_ = 0;
  std::string remark_;
  double part_ = 0;
};

}  // namespace gan
