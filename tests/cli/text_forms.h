#pragma once

#include <string>
#include <vector>

namespace gan::cli {

/// The ways in which editors save a text, which has LF at each line's end and no character but ASCII and é.
inline std::vector<std::string> saved_forms(const std::string& text) {
  const auto with_ends = [&](const char* end) {
    std::string result;
    for (const char letter : text) result += letter == '\n' ? std::string(end) : std::string(1, letter);
    return result;
  };
  std::string little = "\xFF\xFE", big = "\xFE\xFF";
  for (const char letter : with_ends("\r\n")) {
    if (letter == '\xC3') continue;
    const char unit = letter == '\xA9' ? '\xE9' : letter;
    little += {unit, '\0'};
    big += {'\0', unit};
  }
  return {text,
          "\xEF\xBB\xBF" + with_ends("\r\n"),
          with_ends("\r"),
          with_ends(" \t\n"),
          text.substr(0, text.size() - 1),
          little,
          big};
}

}  // namespace gan::cli
