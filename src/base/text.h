#pragma once

#include <sstream>
#include <string>

namespace gan {

/// Joins whatever a stream can print. Pass a path as `path.string()`, or it is quoted.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

}  // namespace gan
