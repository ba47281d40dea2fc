// Reads and edits the few XMP properties that matter here. The rest of a packet is carried as it is.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gan::media {

/// The dates that a packet gives, in ISO 8601. Each may be empty.
struct XmpDates {
  std::string original, created, digitized, changed;
};
XmpDates dates_in_xmp(std::string_view xmp);

/// Undoes an EXIF orientation in the regions that name people's faces.
std::string with_upright_regions(std::string xmp, int orientation);

/// Makes a packet describe an upright picture of this size, and removes what tells of the old file's other pictures.
std::string refreshed_xmp(std::string xmp, int width, int height);

/// The packet in a JPEG's APP1 segments, joined with its extension if it has one.
std::string xmp_from_segments(const std::vector<std::string_view>& segments);
/// The APP1 segments that hold a packet: one, and more for the extension of a long packet.
std::vector<std::string> xmp_as_segments(std::string_view xmp);

}  // namespace gan::media
