#include "tests/ops/cpu/filtering.h"

#include <algorithm>

namespace gan::ops::cpu {
namespace {

/// The filter g of the definition, row-major.
std::vector<double> effective_taps(const TestFilter& filter, bool flip) {
  std::vector<double> g;
  for (int a = 0; a < filter.height; ++a) {
    for (int b = 0; b < filter.width; ++b) {
      g.push_back(filter.separable ? double{filter.taps[a]} * filter.taps[b] : filter.taps[a * filter.width + b]);
    }
  }
  if (!flip) std::ranges::reverse(g);
  return g;
}

}  // namespace

TestFilter separable_filter(int taps) { return {random_floats(taps, taps), taps, taps, true}; }

TestFilter full_filter(int height, int width) {
  return {random_floats(int64_t{height} * width, height), height, width, false};
}

TestFilter mirrored_filter() {
  TestFilter filter = full_filter(12, 12);
  for (int64_t a = 0; a < 6; ++a) std::copy_n(&filter.taps[a * 12], 12, &filter.taps[(11 - a) * 12]);
  return filter;
}

TestMap upfirdn2d_by_definition(const TestMap& x, const TestFilter& filter, const Resampling& in_y,
                                const Resampling& in_x, bool flip, double gain) {
  const Shape in = x.shape();
  const std::vector<double> g = effective_taps(filter, flip);
  TestMap y(Scalar::kDouble, {in.n, in.c, in_y.output_size(in.h, filter.height), in_x.output_size(in.w, filter.width)},
            Layout::kPlanar);
  y.fill([&](int64_t n, int64_t c, int64_t i, int64_t j) {
    double sum = 0;
    for (int a = 0; a < filter.height; ++a) {
      const int64_t row = i * in_y.down + a - in_y.before;
      if (row < 0 || row % in_y.up != 0 || row / in_y.up >= in.h) continue;
      for (int b = 0; b < filter.width; ++b) {
        const int64_t column = j * in_x.down + b - in_x.before;
        if (column < 0 || column % in_x.up != 0 || column / in_x.up >= in.w) continue;
        sum += g[a * filter.width + b] * x.get(n, c, row / in_y.up, column / in_x.up);
      }
    }
    return gain * sum;
  });
  return y;
}

}  // namespace gan::ops::cpu
