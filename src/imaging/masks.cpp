#include "imaging/masks.h"

#include <ATen/ops/constant_pad_nd.h>

#include <cmath>
#include <limits>

#include "imaging/operators.h"
#include "imaging/separable.h"

namespace gan::imaging {
namespace {

std::vector<double> gaussian(int64_t size, std::optional<double> sigma) {
  static const std::vector<std::vector<double>> short_kernels = {
      {1}, {1, 2, 1}, {1, 4, 6, 4, 1}, {2, 7, 14, 18, 14, 7, 2}, {4, 13, 30, 51, 60, 51, 30, 13, 4}};
  const int64_t radius = size / 2;
  if (!sigma && radius < std::ssize(short_kernels)) return short_kernels[radius];
  const double deviation = sigma.value_or(0.3 * (radius - 1) + 0.8);
  std::vector<double> weights;
  for (int64_t d = -radius; d <= radius; ++d) weights.push_back(std::exp(-0.5 * std::pow(d / deviation, 2)));
  return weights;
}

}  // namespace

int64_t mirrored(int64_t index, int64_t size) {
  if (size == 1) return 0;
  const int64_t within_period = std::abs(index) % (2 * size - 2);
  return within_period < size ? within_period : 2 * size - 2 - within_period;
}

at::Tensor erode(const at::Tensor& mask, int64_t size) {
  if (size == 0) size = 3;
  const int64_t before = size / 2;
  const int64_t after = size - 1 - before;
  at::Tensor least = at::constant_pad_nd(mask, {0, 0, before, after, before, after}, std::numeric_limits<float>::max());
  for (const int axis : {0, 1}) {
    for (int64_t window = 1; window < size;) {  // Each pass doubles the window, at most.
      const int64_t shift = std::min(window, size - window);
      least = least.slice(axis, shift).minimum(least.slice(axis, 0, -shift));
      window += shift;
    }
  }
  return least;
}

at::Tensor blur(const at::Tensor& mask, int64_t size, std::optional<double> sigma) {
  return operators::blur(mask, gaussian(size, sigma));
}

at::Tensor decompositions::blur(const at::Tensor& mask, at::ArrayRef<double> weights) {
  const auto size = static_cast<int64_t>(weights.size());
  return filter_separably(mask, size_of(mask), [&](int64_t index, int64_t inputs, int64_t /*outputs*/) {
    std::vector<Tap> taps(size);
    for (int64_t i = 0; i < size; ++i) taps[i] = {mirrored(index + i - size / 2, inputs), weights[i]};
    return taps;
  });
}

}  // namespace gan::imaging
