// What must be read from a HEIF file's own boxes, since Debian 12's libheif does not tell or cannot read it.
#pragma once

#include <string>
#include <string_view>

namespace gan::media {

/// Whether every picture in the file is coded without colour.
bool is_monochrome_heif(std::string_view file);

/// Returns the EXIF orientation that turns the primary picture as its boxes say, and makes the boxes say nothing.
/// libheif cannot mirror more than 8 bits, and loses alpha that was not marked to be turned with its picture.
int take_orientation(std::string& file);

/// A copy of the file in which thumbnails, metadata and auxiliary pictures belong to the primary picture or to none.
/// Since iOS 18, they also belong to its HDR version, for which libheif before 1.18 refuses the whole file.
std::string with_primary_references_only(std::string_view file);

}  // namespace gan::media
