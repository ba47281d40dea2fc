#include "pipelines/restore/upsample.h"

#include "imaging/masks.h"
#include "imaging/resize.h"

namespace gan::restore {
namespace {

int64_t even(int64_t size) { return size + size % 2; }

at::Tensor with_even_sides(const at::Tensor& picture) {
  const auto [width, height] = imaging::size_of(picture);
  if (width == even(width) && height == even(height)) return picture;
  at::Tensor padded = picture.new_empty({even(height), even(width), picture.size(2)});
  imaging::part_of(padded, {0, 0, {width, height}}).copy_(picture);
  for (const int axis : {0, 1}) {
    const int64_t size = picture.size(axis);
    if (size != even(size)) padded.select(axis, size).copy_(padded.select(axis, imaging::mirrored(size, size)).clone());
  }
  return padded;
}

}  // namespace

at::Tensor upsample(const Networks& networks, const at::Tensor& picture, int64_t factor, int64_t tile) {
  constexpr int64_t kMargin = 40;
  const auto [width, height] = imaging::size_of(picture);
  const at::Tensor padded = with_even_sides(picture);
  const at::Tensor doubled = picture.new_empty({2 * height, 2 * width, 3});
  const int64_t side = even(tile > 0 ? tile : std::max(width, height));
  for (int64_t top = 0; top < height; top += side) {
    for (int64_t left = 0; left < width; left += side) {
      const int64_t above = std::min(top, kMargin);
      const int64_t before = std::min(left, kMargin);
      const at::Tensor window =
          padded.slice(0, top - above, top + side + kMargin).slice(1, left - before, left + side + kMargin);
      const at::Tensor result = networks.upsample(imaging::in_type(window, at::kFloat).unsqueeze(0))[0];
      require_finite(result, "upsampler");
      const at::Tensor place = doubled.slice(0, 2 * top, 2 * (top + side)).slice(1, 2 * left, 2 * (left + side));
      const at::Tensor own = imaging::part_of(result, {2 * before, 2 * above, imaging::size_of(place)});
      place.copy_(imaging::in_type(own, picture.scalar_type()));
    }
  }
  return imaging::resize_lanczos(doubled, {factor * width, factor * height});
}

}  // namespace gan::restore
