// What is taken from a file's metadata, and what is made of it for the next file.
#pragma once

#include <string>
#include <string_view>

#include "media/codecs/codecs.h"
#include "media/codecs/exif.h"

namespace gan::media {

/// Takes the tags, the orientation, and the density unless there is one. A TIFF has its XMP and IPTC there too.
void read_exif(std::string_view block, Decoded& decoded);

/// Sets the dates from EXIF, XMP and IPTC. The date on which a file was changed never becomes the date taken.
void read_dates(Metadata& metadata);

/// Undoes an EXIF orientation in the density and in the regions that name faces.
Metadata upright(Metadata metadata, int orientation);

/// Whether there is more to write as EXIF than the density.
bool needs_exif(const Metadata& metadata);
/// The photo's own tags, if they were kept, with the dates and the density.
Exif make_exif(const Metadata& metadata);

/// Returns `metadata` without any ICC profile for another colour space than the picture's, absurd density or invalid
/// date. Its EXIF and XMP then say that the picture is upright, and give its size.
Metadata valid_metadata(Metadata metadata, const Picture& picture);

/// Converts the integer pixels per metre of PNG and BMP to DPI. Rounds where it can: they store 300 DPI as 299.9994.
Density density_from_metres(uint32_t x, uint32_t y);
uint32_t per_metre(double per_inch);

}  // namespace gan::media
