#pragma once

#include <cstdint>
#include <string>

namespace gan::media {

/// Dense rows of 8-bit pixels: gray, gray and alpha, RGB or RGBA.
struct PictureView {
  const uint8_t* pixels;
  int width, height, channels;
};

/// The bytes of a PNG file, compressed for speed. Any thread may call it.
std::string encode_png(const PictureView& picture);

}  // namespace gan::media
