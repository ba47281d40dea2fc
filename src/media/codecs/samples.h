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

/// What undoes an EXIF orientation: the stored rows are read from these sides, and then transposed.
struct Turn {
  bool transposed, from_right, from_bottom;

  bool operator==(const Turn&) const = default;
};
/// Numbers other than 2 to 8 change nothing.
Turn turn_of(int orientation);

/// Undoes an EXIF orientation in the pixels.
Picture upright(Picture picture, int orientation);

/// Divides the colours by alpha.
void unpremultiply(Picture& picture);

/// Rounds a picture to 8 bits and drops its metadata. Alpha is composited over white unless `keep_alpha`, and gray
/// becomes RGB unless `keep_gray`.
Picture to_eight_bits(const Picture& picture, bool keep_alpha, bool keep_gray);

}  // namespace gan::media
