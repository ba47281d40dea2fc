// Reads, writes and checks the metadata that is kept: a few EXIF tags and the ICC profile.
#pragma once

#include <string>
#include <string_view>

#include "media/codecs/codecs.h"

namespace gan::media {

/// The prefix that comes before EXIF in a JPEG, and by mistake in some other files.
inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

/// Takes the orientation and the date from EXIF, and the density unless there is one. What is damaged is passed over.
void read_exif(std::string_view exif, Decoded& decoded);

/// Builds EXIF data with the date and the density. Empty if there is neither.
std::string make_exif(const Metadata& metadata);

/// Returns `metadata` without any ICC profile for another colour space than the picture's, absurd density or invalid
/// date.
Metadata valid_metadata(Metadata metadata, const Picture& picture);

/// Converts the integer pixels per metre of PNG and BMP to DPI. Rounds where it can: they store 300 DPI as 299.9994.
Density density_from_metres(uint32_t x, uint32_t y);
uint32_t per_metre(double per_inch);

}  // namespace gan::media
