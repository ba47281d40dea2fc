#include "base/progress.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/system.h"
#include "base/text.h"

namespace gan {
namespace {

constexpr double kSecondsBetweenBars = 0.1;
constexpr double kSecondsBetweenLines = 10;

/// "0:08" or "1:02:03".
std::string clock_time(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return concat(whole / 60, ":", padded(whole % 60, 2));
  return concat(whole / 3600, ":", padded(whole / 60 % 60, 2), ":", padded(whole % 60, 2));
}

}  // namespace

Progress::Progress(int64_t total, std::optional<int> columns, Unit unit, int64_t head_start)
    : total_(total), columns_(columns), unit_(unit), head_start_(head_start) {
  if (columns_) log::set_status_line(bar(head_start_, 0));
}

Progress::~Progress() {
  if (columns_) log::set_status_line("");
}

void Progress::update(int64_t done, double seconds, std::string remark, double part) {
  if (done == total_ || seconds - last_shown_ < (columns_ ? kSecondsBetweenBars : kSecondsBetweenLines)) return;
  last_shown_ = seconds;
  remark_ = std::move(remark);
  part_ = part;
  if (columns_) {
    log::set_status_line(bar(done, seconds));
  } else {
    log::info(figures(done, seconds));
  }
}

std::string Progress::figures(int64_t done, double seconds) const {
  const bool bytes = unit_ == Unit::kBytes;
  const auto amount = [&](int64_t count) { return bytes ? megabytes(count) : concat(count); };
  std::string text = concat(amount(done), total_ > 0 ? "/" + amount(total_) : "", bytes ? " MB" : "");
  const double reached = static_cast<double>(done) + part_;
  if (reached <= head_start_) return text;
  const double rate = (reached - head_start_) / seconds;
  text += "  " + (bytes       ? megabytes(std::llround(rate)) + " MB/s"
                  : rate >= 1 ? fixed(rate, 1) + "/s"
                              : fixed(1 / rate, 1) + " s each");
  if (total_ > 0) text += concat("  ", clock_time((total_ - reached) / rate), " left");
  return remark_.empty() ? text : concat(text, "  ", remark_);
}

std::string Progress::bar(int64_t done, double seconds) const {
  constexpr int kColumnsForFigures = 45;
  const int columns = terminal_columns(stderr).value_or(*columns_);  // The window may have been resized.
  const int width = std::clamp(columns - kColumnsForFigures - static_cast<int>(remark_.size()), 5, 40);
  std::string line = figures(done, seconds);
  if (total_ > 0) {
    const auto filled = static_cast<int64_t>(width * std::min<double>(done + part_, total_) / total_);
    line = concat("[", std::string(filled, '#'), std::string(width - filled, '.'), "] ", line);
  }
  return line;
}

}  // namespace gan
