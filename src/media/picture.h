#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace gan::media {

/// The largest number of pixels that is read in one picture or video frame.
inline constexpr int64_t kMaxPixels = 250'000'000;

/// Pixels per inch.
struct Density {
  double x, y;

  bool operator==(const Density&) const = default;
};

struct Metadata {
  std::string profile;  ///< ICC bytes, RGB or gray; empty if none
  std::optional<Density> density;
  std::string date;  ///< when taken, as EXIF writes it: "YYYY:MM:DD HH:MM:SS"; empty if unknown

  bool operator==(const Metadata&) const = default;
};

/// An upright picture in contiguous rows. Alpha comes last, and is straight: the colours are not multiplied by it.
struct Picture {
  int width = 0, height = 0;
  int channels = 0;  ///< 1 gray, 2 gray and alpha, 3 RGB, 4 RGBA
  int depth = 8;     ///< 8 or 16 bits a sample, in native byte order
  std::vector<uint8_t> samples;
  Metadata metadata{};

  bool has_alpha() const { return channels % 2 == 0; }
  bool is_gray() const { return channels < 3; }
  size_t pixel_count() const { return static_cast<size_t>(width) * height; }
  size_t pixel_bytes() const { return static_cast<size_t>(channels) * depth / 8; }
  size_t row_bytes() const { return width * pixel_bytes(); }
  uint8_t* row(int64_t y) { return samples.data() + y * row_bytes(); }
  const uint8_t* row(int64_t y) const { return samples.data() + y * row_bytes(); }
};

/// A non-owning view of contiguous rows of 8-bit pixels: gray, gray and alpha, RGB or RGBA.
struct PictureView {
  const uint8_t* pixels;
  int width, height, channels;

  size_t row_bytes() const { return static_cast<size_t>(width) * channels; }
  size_t size() const { return row_bytes() * height; }
  Picture copy() const { return {width, height, channels, 8, {pixels, pixels + size()}}; }
};

/// Views a picture. Throws std::invalid_argument unless it has 8 bits, and as many samples as its fields say.
inline PictureView view_of(const Picture& picture) {
  const PictureView view{picture.samples.data(), picture.width, picture.height, picture.channels};
  if (picture.depth != 8 || picture.samples.size() != view.size()) throw std::invalid_argument("no 8-bit picture");
  return view;
}

}  // namespace gan::media
