#include "imaging/yuv.h"

#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/replication_pad2d.h>

#include "imaging/operators.h"

namespace gan::imaging {

at::Tensor decompositions::to_yuv(const at::Tensor& picture, const YuvFormat& format) {
  const int64_t rows = format.half_height ? 2 : 1;
  const Size given = size_of(picture), chroma = format.chroma();
  // The chroma's filter, [1 2 1] / 4, reads one column to the left of the first.
  const at::Tensor rgb =
      at::replication_pad2d(picture.permute({2, 0, 1}).to(at::kFloat).div_(255),
                            {1, 2 * chroma.width - given.width, 0, rows * chroma.height - given.height});
  const auto luma_of = [&](const at::Tensor& planes) {
    return planes[0].mul(format.red()).add_(planes[1], 1 - format.red() - format.blue()).add_(planes[2], format.blue());
  };
  const auto quantised = [&](const at::Tensor& plane, double range, double zero) {
    const double step = 1 << (format.depth - 8);
    return plane.mul(range * step).add_(zero * step + 0.5).to(format.type()).flatten();
  };
  const at::Tensor mean = at::avg_pool2d(at::avg_pool2d(rgb, {rows, 2}, {rows, 1}), {1, 2});
  const at::Tensor mean_luma = luma_of(mean);
  return at::cat({quantised(part_of(luma_of(rgb), {1, 0, format.size}), 219, 16),
                  quantised(mean[2].sub(mean_luma), 112 / (1 - format.blue()), 128),
                  quantised(mean[0].sub(mean_luma), 112 / (1 - format.red()), 128)});
}

at::Tensor to_yuv(const at::Tensor& picture, const YuvFormat& format) {
  TORCH_CHECK(picture.scalar_type() == at::kByte, "to_yuv takes bytes, and not ", picture.scalar_type());
  return operators::to_yuv(picture.expand({-1, -1, 3}), format);
}

}  // namespace gan::imaging
