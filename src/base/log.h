// Messages for people, on standard error. Any thread may log.
#pragma once

#include <string_view>

namespace gan::log {

enum class Level { kDebug, kInfo, kWarning, kError };

/// Drops the messages below `level`. The default is kInfo.
void set_level(Level level);

void debug(std::string_view message);
void info(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

}  // namespace gan::log
