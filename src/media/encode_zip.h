#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gan::media {

/// The time and the date of every member of our zips, so that their bytes depend on their contents alone.
inline constexpr uint16_t kMidnight = 0, kFirstDayOf1980 = 0x21;

struct ZipMember {
  std::string name;
  std::string_view bytes;
};

/// The bytes of an uncompressed zip.
std::string encode_zip(const std::vector<ZipMember>& members, std::string_view comment = "");

}  // namespace gan::media
