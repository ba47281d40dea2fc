// upfirdn2d from one tile to another, for any factors and any filter.
#pragma once

#include <vector>

#include "ops/cpu/tile.h"
#include "ops/detail/problems.h"

namespace gan::ops::cpu {

/// Along one axis, output i takes input r through tap r * up + before - i * down, where there is such a tap.
struct Axis {
  int64_t taps = 1, up = 1, down = 1, before = 0;

  int64_t tap(int64_t output, int64_t input) const { return input * up + before - output * down; }
  Range inputs(Range outputs) const {
    return {ceil_div(outputs.begin * down - before, up), ceil_div((outputs.end - 1) * down + taps - before, up)};
  }
};

/// Polyphase: only taps that meet an input sample are visited. A separable filter takes two passes.
template <typename Real>
class Resampler {
 public:
  /// `y.taps` and `x.taps` must be the filter's height and width.
  Resampler(const detail::Filter& filter, bool flip, double gain, const Axis& y, const Axis& x);

  /// The inputs on which `outputs` depend. They may reach outside the map.
  Window inputs(const Window& outputs) const { return {y_.inputs(outputs.rows), x_.inputs(outputs.columns)}; }

  /// Makes `out` cover `outputs` and fills it. What lies outside `in` counts as zero.
  void run(const Tile<Real>& in, const Window& outputs, Tile<Real>& scratch, Tile<Real>& out) const;

 private:
  Axis y_, x_;
  std::vector<Real> row_taps_;  ///< the taps of the first pass; empty if the filter is not separable
  std::vector<Real> taps_;      ///< the taps of the last or only pass, times the gain
};

extern template class Resampler<float>;
extern template class Resampler<double>;

}  // namespace gan::ops::cpu
