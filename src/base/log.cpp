#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <array>
#include <cstdio>
#include <mutex>
#include <string>

#include "base/system.h"
#include "base/text.h"

namespace gan::log {
namespace {

/// Standard error, with a status line that stays below the messages.
class Console : public spdlog::sinks::base_sink<std::mutex> {
 public:
  void set_status_line(std::string_view line) {
    const std::scoped_lock lock(mutex_);
    print("", line);
    status_line_ = line;
  }

 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    std::string text = printable({message.payload.data(), message.payload.size()});
    // Further lines are indented, so that a line feed in a file's name cannot pose as another message.
    for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) text.insert(++at, "  ");
    print(text + '\n', status_line_);
  }
  void flush_() override { std::fflush(stderr); }

 private:
  /// The cursor rests at the start of the status line. A terminal that is narrowed may fold the line into several rows,
  /// and the cursor is then still on the first, so all of them can be erased.
  void print(std::string_view message, std::string_view next_status_line) {
    constexpr std::string_view kEraseLine = "\x1b[K", kEraseBelow = "\x1b[J";
    const std::optional<int> columns =
        drawn_ > 0 || !next_status_line.empty() ? terminal_columns(stderr) : std::nullopt;
    const size_t room = columns ? *columns - 1 : std::string_view::npos;
    std::string text;
    if (drawn_ > room) text.append("\r").append(kEraseBelow);
    if (drawn_ > 0) text.append("\r").append(kEraseLine);
    next_status_line = next_status_line.substr(0, room);
    drawn_ = next_status_line.size();
    text.append(message).append(next_status_line).append(drawn_ > 0 ? "\r" : "");
    std::fwrite(text.data(), 1, text.size(), stderr);
  }

  std::string status_line_;
  size_t drawn_ = 0;  // how many of its characters are on the screen
};

struct Log {
  std::shared_ptr<Console> console = std::make_shared<Console>();
  spdlog::logger logger{"gan-generate", console};
};

Log& the_log() {
  static Log instance;
  return instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return kLevels.at(static_cast<size_t>(level));
}

}  // namespace

void set_level(Level level) { the_log().logger.set_level(to_spdlog(level)); }
bool shows(Level level) { return the_log().logger.should_log(to_spdlog(level)); }

void debug(std::string_view message) { the_log().logger.debug("{}", message); }
void info(std::string_view message) { the_log().logger.info("{}", message); }
void warning(std::string_view message) { the_log().logger.warn("warning: {}", message); }
void error(std::string_view message) { the_log().logger.error("error: {}", message); }

void set_status_line(std::string_view line) { the_log().console->set_status_line(line); }

}  // namespace gan::log
