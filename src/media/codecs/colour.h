// Colour spaces other than RGB, and ICC profiles, through Little CMS.
#pragma once

#include <array>
#include <string>

#include "media/codecs/codecs.h"

namespace gan::media {

/// Converts CMYK, and alpha if there is a fifth channel, to sRGB through the picture's ICC profile. Without a usable
/// one it goes by formula, as in Pillow. `inverted` says that full scale means no ink.
void cmyk_to_rgb(Decoded& decoded, bool inverted);

/// Converts CIELAB, and alpha if there is a fourth channel, to sRGB. `is_signed` tells TIFF's own encoding of a and b
/// from that of ICC version 2.
void lab_to_rgb(Picture& picture, bool is_signed);

/// A colour space as ITU-T H.273 numbers it, which HEIF calls nclx.
struct CodedColours {
  int primaries, transfer;
  std::array<double, 8> chromaticities;  ///< x and y of red, green, blue and white
};

/// Gives an RGB picture the ICC profile that says the same, or none for sRGB. No profile can describe HDR, so that is
/// tone-mapped first, with a warning.
void describe_colours(Decoded& decoded, const CodedColours& colours);

}  // namespace gan::media
