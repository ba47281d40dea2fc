#include "imaging/warp.h"

#include <ATen/ops/tensor.h>

#include <cmath>
#include <vector>

#include "imaging/operators.h"

namespace gan::imaging {
namespace {

/// One source coordinate of each pixel of a region, as the sum of a term for its column and one for its row.
class Coordinate {
 public:
  /// The coordinate is per_column * x + per_row * y + offset. `origin` is taken off, after the rounding.
  Coordinate(double per_column, double per_row, double offset, int64_t origin, const Region& region,
             at::Device device) {
    std::vector<int64_t> columns(region.size.width), rows(region.size.height);
    for (int64_t x = region.left; int64_t& term : columns) term = std::llrint(1024 * (per_column * x++));
    for (int64_t y = region.top; int64_t& term : rows) {
      term = std::llrint(1024 * (per_row * y++ + offset)) + 16 - 1024 * origin;
    }
    columns_ = at::tensor(columns).to(device);
    rows_ = at::tensor(rows).to(device).unsqueeze(1);
  }

  struct Split {
    at::Tensor pixel, fraction;
  };

  /// The coordinate as pixel and fraction, for `count` rows from `first` on. It is clamped to [0, size - 1].
  Split of_rows(int64_t first, int64_t count, int64_t size) const {
    const at::Tensor in_32nds = rows_.narrow(0, first, count).add(columns_).bitwise_right_shift_(5).flatten();
    in_32nds.clamp_(0, 32 * (size - 1));
    const at::Tensor pixel = in_32nds.bitwise_right_shift(5).clamp_max_(size - 2);
    return {pixel, in_32nds.sub_(pixel, 32).to(at::kFloat).div_(32).unsqueeze(1)};
  }

 private:
  at::Tensor columns_, rows_;
};

/// Pads a part of the source with one pixel of `border` on each side.
at::Tensor framed(const at::Tensor& part, at::ArrayRef<float> border) {
  at::Tensor frame = part.new_zeros({part.size(0) + 2, part.size(1) + 2, part.size(2)});
  if (!border.empty()) frame.copy_(at::tensor(border).to(part.options()));
  part_of(frame, {1, 1, size_of(part)}).copy_(part);
  return frame;
}

}  // namespace

at::Tensor warp(const at::Tensor& source, const Similarity& move, const Region& region, at::ArrayRef<float> border) {
  return operators::warp(source, move.inverse(), region, border);
}

at::Tensor decompositions::warp(const at::Tensor& source, const Similarity& back, const Region& region,
                                at::ArrayRef<float> border) {
  constexpr int64_t kStripPixels = 1 << 18;
  const Region shown =
      footprint(region.size, Similarity{1, Point(region.left, region.top)}.then(back), size_of(source));
  const at::Tensor frame = framed(part_of(source, shown), border);
  const at::Tensor pixels = frame.flatten(0, 1);
  const double cosine = back.factor.real();
  const double sine = back.factor.imag();
  const Coordinate xs(cosine, -sine, back.shift.real(), shown.left - 1, region, source.device());
  const Coordinate ys(sine, cosine, back.shift.imag(), shown.top - 1, region, source.device());

  const auto [width, height] = region.size;
  at::Tensor result = source.new_empty({height, width, source.size(2)});
  for (const Region& band : strips_of({0, 0, region.size}, kStripPixels)) {
    const int64_t first = band.top;
    const int64_t count = band.size.height;
    const Coordinate::Split x = xs.of_rows(first, count, frame.size(1));
    const Coordinate::Split y = ys.of_rows(first, count, frame.size(0));
    const at::Tensor corner = x.pixel.add(y.pixel, frame.size(1));
    const auto tap = [&](int64_t offset) { return pixels.slice(0, offset).index_select(0, corner).to(at::kFloat); };
    const auto line = [&](int64_t offset) { return tap(offset).lerp_(tap(offset + 1), x.fraction); };
    const at::Tensor strip = rounded(line(0).lerp_(line(frame.size(1)), y.fraction), source.scalar_type());
    result.narrow(0, first, count).copy_(strip.view({count, width, source.size(2)}));
  }
  return result;
}

}  // namespace gan::imaging
