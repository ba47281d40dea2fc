// Changes to a picture's samples that formats call for.
#pragma once

#include <cstring>

#include "media/picture.h"

namespace gan::media {

/// The largest sample value, which means white in a colour and opaque in alpha.
inline uint32_t full_scale(const Picture& picture) { return (1U << picture.depth) - 1; }

/// Reads one 8- or 16-bit sample. `index` counts samples, not bytes.
inline uint32_t sample(const Picture& picture, size_t index) {
  if (picture.depth == 8) return picture.samples[index];
  uint16_t value = 0;
  std::memcpy(&value, &picture.samples[2 * index], 2);
  return value;
}

inline void set_sample(Picture& picture, size_t index, uint32_t value) {
  if (picture.depth == 8) {
    picture.samples[index] = value;
  } else {
    const uint16_t narrow = value;
    std::memcpy(&picture.samples[2 * index], &narrow, 2);
  }
}

/// Undoes an EXIF orientation, in the density too. Numbers other than 2 to 8 change nothing.
Picture upright(Picture picture, int orientation);

/// Converts CMYK, and alpha if there is a fifth channel, to RGB or RGBA without an ICC profile, as Pillow does.
/// `inverted` says that full scale means no ink.
void cmyk_to_rgb(Picture& picture, bool inverted);

/// Divides the colours by alpha.
void unpremultiply(Picture& picture);

/// Rounds a picture to 8 bits and drops its metadata. Alpha is composited over white unless `keep_alpha`, and gray
/// becomes RGB unless `keep_gray`.
Picture to_eight_bits(const Picture& picture, bool keep_alpha, bool keep_gray);

}  // namespace gan::media
