// Messages for people, on standard error. Any thread may log. Control characters are shown escaped.
#pragma once

#include <string_view>

namespace gan::log {

enum class Level { kDebug, kInfo, kWarning, kError };

/// Drops the messages below `level`. The default is kInfo.
void set_level(Level level);
bool shows(Level level);

void debug(std::string_view message);
void info(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

/// Keeps `line` below the messages, in place of the line before; an empty one leaves nothing behind. Only for a
/// terminal. The line is cut to the width that the terminal has each time that it is drawn.
void set_status_line(std::string_view line);

}  // namespace gan::log
