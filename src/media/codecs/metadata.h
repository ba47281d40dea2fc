// The little of EXIF and ICC that is kept.
#pragma once

#include <string>
#include <string_view>

#include "media/codecs/codecs.h"

namespace gan::media {

/// What comes before EXIF in a JPEG, and by mistake in some other files.
inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

/// Takes the orientation and the date from EXIF, and the density unless there is one. What is damaged is passed over.
void read_exif(std::string_view exif, Decoded& decoded);

/// EXIF with the date and the density, or nothing if there is neither.
std::string make_exif(const Metadata& metadata);

/// Without a profile that is not for the picture's colour space, an absurd density, or a date that is none.
Metadata valid_metadata(Metadata metadata, const Picture& picture);

/// From the whole pixels per metre of PNG and BMP, in which 300 to the inch is 299.9994.
Density density_from_metres(uint32_t x, uint32_t y);
uint32_t per_metre(double per_inch);

}  // namespace gan::media
