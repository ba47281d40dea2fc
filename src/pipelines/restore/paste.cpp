#include "pipelines/restore/paste.h"

#include <algorithm>
#include <cmath>

#include "imaging/masks.h"
#include "imaging/resize.h"
#include "imaging/warp.h"

namespace gan::restore {
namespace {

using imaging::Region;
using imaging::Size;

/// Blending goes by strips, so that a close-up's colours are never all held in floats.
constexpr int64_t kStripPixels = 1 << 20;

Region inside(Size size, int64_t frame) { return {frame, frame, {size.width - 2 * frame, size.height - 2 * frame}}; }

/// 1 on the face itself, falling to 0 towards the background, the neck and the hair.
at::Tensor soft_face_mask(const at::Tensor& classes, Size size) {
  constexpr int64_t kEdge = 10;
  const at::Tensor hard =
      classes.ge(1).logical_and(classes.le(13)).logical_or(classes.eq(15)).to(at::kFloat).unsqueeze(2);
  const at::Tensor soft = imaging::blur(imaging::blur(hard, 101, 11), 101, 11);
  const Region kept = inside(imaging::size_of(hard), kEdge);
  imaging::part_of(hard.zero_(), kept).copy_(imaging::part_of(soft, kept));
  return imaging::resize_linear(hard, size);
}

/// canvas = (1 - alpha) * canvas + alpha * colour, with `colour` in floats from 0 to 255.
void blend(const at::Tensor& canvas, const at::Tensor& colour, const at::Tensor& alpha) {
  const at::ScalarType type = canvas.scalar_type();
  const at::Tensor fitting = canvas.size(2) == 1 ? colour.mean(2, true) : colour;
  canvas.copy_(imaging::rounded(canvas.to(at::kFloat).lerp_(fitting.mul(imaging::white(type) / 255), alpha), type));
}

}  // namespace

Pasted paste(const at::Tensor& canvas, const at::Tensor& face, const at::Tensor& classes,
             const imaging::Similarity& to_canvas, int64_t upscale, double opacity) {
  Pasted pasted{imaging::size_of(face), to_canvas};
  const Region region = imaging::footprint(pasted.face, to_canvas, imaging::size_of(canvas));
  if (region.size.area() == 0) return pasted;

  const at::Tensor face_mask = soft_face_mask(classes, pasted.face);
  const at::Tensor square =
      imaging::erode(imaging::warp(face_mask.new_ones(face_mask.sizes()), to_canvas, region), 2 * upscale);
  pasted.area = square.sum(1).sum(at::kDouble).item<double>();
  const int64_t edge = static_cast<int64_t>(std::sqrt(pasted.area)) / 20;
  const at::Tensor soft_square = imaging::blur(imaging::erode(square, 2 * edge), 2 * edge + 1);
  for (const Region& strip : strips_of(region, kStripPixels)) {
    const auto rows_of = [&](const at::Tensor& mask) {
      return mask.narrow(0, strip.top - region.top, strip.size.height);
    };
    blend(imaging::part_of(canvas, strip), rows_of(square).mul(imaging::warp(face, to_canvas, strip)),
          rows_of(soft_square).minimum(imaging::warp(face_mask, to_canvas, strip)).mul_(opacity));
  }
  return pasted;
}

void draw_box(const at::Tensor& canvas, const Pasted& pasted) {
  if (pasted.area == 0) return;
  const auto thickness = static_cast<int64_t>(std::clamp(1400 / std::sqrt(pasted.area), 1.0, pasted.face.width / 2.0));
  const at::Tensor frame = canvas.new_ones({pasted.face.height, pasted.face.width, 1}, at::kFloat);
  imaging::part_of(frame, inside(pasted.face, thickness)).zero_();
  const at::Tensor green = frame.new_zeros({1, 1, 3});
  green.select(2, 1).fill_(255);
  const Region region = imaging::footprint(pasted.face, pasted.to_canvas, imaging::size_of(canvas));
  for (const Region& strip : strips_of(region, kStripPixels)) {
    blend(imaging::part_of(canvas, strip), green, imaging::warp(frame, pasted.to_canvas, strip));
  }
}

}  // namespace gan::restore
