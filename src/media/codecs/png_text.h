// The metadata that a PNG holds as text: XMP, and the "raw profiles" of ImageMagick, GIMP and ExifTool.
#pragma once

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <string>
#include <string_view>

#include "base/text.h"

namespace gan::media {

inline constexpr std::string_view kXmpKeyword = "XML:com.adobe.xmp", kRawProfileKeyword = "Raw profile type ";

/// The data of a tEXt chunk with a raw profile: a line for its type, one for its length, and then hexadecimal digits.
inline std::string as_raw_profile(std::string_view type, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text = concat(kRawProfileKeyword, type, '\0', '\n', type, '\n', std::setw(8), bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i % 36 == 0) text += '\n';
    const auto byte = static_cast<uint8_t>(bytes[i]);
    text += {kDigits[byte / 16], kDigits[byte % 16]};
  }
  return text + '\n';
}

/// The bytes in the text of a raw profile.
inline std::string from_raw_profile(std::string_view text) {
  std::string bytes;
  for (size_t at = std::min(text.size(), text.find('\n', text.find('\n', 1) + 1)); at + 2 <= text.size(); ++at) {
    if (uint8_t byte = 0; std::from_chars(&text[at], &text[at] + 2, byte, 16).ec == std::errc()) {
      bytes += static_cast<char>(byte);
      ++at;
    }
  }
  return bytes;
}

}  // namespace gan::media
