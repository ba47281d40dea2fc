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

/// Joins the items with `separator` between them.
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

/// The text without the blanks around it.
std::string_view trim(std::string_view text);

/// The parts between separators, without the blanks around them. Empty parts are kept, so there is at least one.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The text with its ASCII letters in lower case.
std::string lowercase(std::string text);

/// The text with each control character but the line feed written out as JSON does, such as \u001b, so that a terminal
/// shows it and does not obey it.
std::string printable(std::string_view text);

/// " Did you mean NAME?" for the name that `word` is most likely a slip for, or nothing if none is near.
std::string did_you_mean(const std::string& word, const std::vector<std::string>& names);

/// The fewest digits that give the number back, with no exponent.
std::string decimal(double value);

/// A count with its noun, such as "1 face" or "2 faces".
std::string counted(int64_t count, std::string_view noun);

/// `value` with that many decimals.
std::string fixed(double value, int decimals);

/// The number with zeros in front, up to `digits`.
std::string padded(int64_t number, int digits);

/// The number of bytes in millions, with one decimal and no unit.
std::string megabytes(int64_t bytes);

}  // namespace gan
