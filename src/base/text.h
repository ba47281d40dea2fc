#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace gan {

/// Joins whatever a stream can print. Pass a path as `path.string()`, or it is quoted.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

/// The items with `separator` between them.
template <typename Range>
std::string join(const Range& items, std::string_view separator) {
  std::ostringstream out;
  std::string_view before;
  for (const auto& item : items) {
    out << before << item;
    before = separator;
  }
  return out.str();
}

/// Without the blanks around it.
std::string_view trim(std::string_view text);

/// The parts between separators, without the blanks around them. Empty parts are kept, so there is at least one.
std::vector<std::string_view> split(std::string_view text, char separator);

/// With the ASCII letters in lower case.
std::string lowercase(std::string text);

/// `value` with that many decimals.
std::string fixed(double value, int decimals);

/// With zeros in front, up to `digits`.
std::string padded(int64_t number, int digits);

/// In millions, with one decimal and no unit.
std::string megabytes(int64_t bytes);

}  // namespace gan
