#include "media/codecs/samples.h"

#include <algorithm>
#include <utility>

namespace gan::media {

Turn turn_of(int orientation) {
  return {.transposed = orientation >= 5 && orientation <= 8,
          .from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8,
          .from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7};
}

Picture upright(Picture picture, int orientation) {
  const auto [transposed, from_right, from_bottom] = turn_of(orientation);
  if (!transposed && !from_right && !from_bottom) return picture;

  const auto pixel = static_cast<ptrdiff_t>(picture.pixel_bytes());
  const auto row = static_cast<ptrdiff_t>(picture.row_bytes());
  const uint8_t* corner =
      picture.row(from_bottom ? picture.height - 1 : 0) + (from_right ? picture.width - 1 : 0) * pixel;
  ptrdiff_t x_step = from_right ? -pixel : pixel;
  ptrdiff_t y_step = from_bottom ? -row : row;
  if (transposed) {
    std::swap(x_step, y_step);
    std::swap(picture.width, picture.height);
  }

  const std::vector<uint8_t> stored = std::exchange(picture.samples, std::vector<uint8_t>(picture.samples.size()));
  constexpr int kBand = 64;  // Columns whose sources stay in the cache from one row to the next.
  for (int left = 0; left < picture.width; left += kBand) {
    const int right = std::min(left + kBand, picture.width);
    for (int y = 0; y < picture.height; ++y) {
      uint8_t* out = picture.row(y);
      for (int x = left; x < right; ++x) std::memcpy(out + x * pixel, corner + x * x_step + y * y_step, pixel);
    }
  }
  return picture;
}

void unpremultiply(Picture& picture) {
  const uint32_t full = full_scale(picture);
  const size_t colours = picture.channels - 1;
  for (size_t i = 0; i < picture.pixel_count(); ++i) {
    const size_t first = i * picture.channels;
    const uint32_t alpha = sample(picture, first + colours);
    for (size_t c = first; c < first + colours && alpha != 0; ++c) {
      set_sample(picture, c, std::min(full, (sample(picture, c) * full + alpha / 2) / alpha));
    }
  }
}

Picture to_eight_bits(const Picture& picture, bool keep_alpha, bool keep_gray) {
  const size_t colours = picture.is_gray() && keep_gray ? 1 : 3;
  const bool with_alpha = picture.has_alpha() && keep_alpha;
  Picture result{picture.width, picture.height, static_cast<int>(colours) + (with_alpha ? 1 : 0), 8, {}};
  result.samples.resize(result.pixel_count() * result.channels);

  constexpr uint64_t kFull = 65535;
  const uint64_t widen = kFull / full_scale(picture);
  const auto narrow = [](uint64_t product) { return (product + kFull * 257 / 2) / (kFull * 257); };
  uint8_t* out = result.samples.data();
  for (size_t i = 0; i < picture.pixel_count(); ++i) {
    const size_t first = i * picture.channels;
    const uint64_t alpha = picture.has_alpha() ? sample(picture, first + picture.channels - 1) * widen : kFull;
    const uint64_t cover = with_alpha ? kFull : alpha;
    for (size_t c = 0; c < colours; ++c) {
      *out++ = narrow(sample(picture, first + (picture.is_gray() ? 0 : c)) * widen * cover + kFull * (kFull - cover));
    }
    if (with_alpha) *out++ = narrow(alpha * kFull);
  }
  return result;
}

}  // namespace gan::media
