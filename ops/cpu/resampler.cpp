#include "ops/cpu/resampler.h"

#include <algorithm>

namespace gan::ops::cpu {
namespace {

/// One pass with the row-major filter `taps`, of y.taps by x.taps.
template <typename Real>
void correlate(const Tile<Real>& in, const Real* taps, const Axis y, const Axis x, Tile<Real>& out) {
  const Window window = out.window();
  std::vector<Range> sources;
  for (int64_t j = window.columns.begin; j < window.columns.end; ++j) {
    sources.push_back(x.inputs({j, j + 1}).within(in.window().columns));
  }
  for (int64_t i = window.rows.begin; i < window.rows.end; ++i) {
    const Range rows = y.inputs({i, i + 1}).within(in.window().rows);
    for (int64_t j = window.columns.begin; j < window.columns.end; ++j) {
      const Range columns = sources[j - window.columns.begin];
      typename Tile<Real>::Pixel sum{};
      for (int64_t r = rows.begin; r < rows.end; ++r) {
        for (int64_t c = columns.begin; c < columns.end; ++c) {
          const Real tap = taps[y.tap(i, r) * x.taps + x.tap(j, c)];
          const auto& pixel = in.at(r, c);
#pragma GCC unroll 2  // Unrolled whole before it is vectorised, this loop would stay scalar.
          for (int lane = 0; lane < kTilePlanes; ++lane) sum[lane] += tap * pixel[lane];
        }
      }
      out.at(i, j) = sum;
    }
  }
}

}  // namespace

template <typename Real>
Resampler<Real>::Resampler(const detail::Filter& filter, bool flip, double gain, const Axis& y, const Axis& x)
    : y_(y), x_(x), taps_(filter.taps, filter.taps + (filter.separable ? 1 : y.taps) * x.taps) {
  if (!flip) std::ranges::reverse(taps_);
  if (filter.separable) row_taps_ = taps_;
  for (Real& tap : taps_) tap = static_cast<Real>(tap * gain);
}

template <typename Real>
void Resampler<Real>::run(const Tile<Real>& in, const Window& outputs, Tile<Real>& scratch, Tile<Real>& out) const {
  out.cover(outputs);
  if (row_taps_.empty()) return correlate(in, taps_.data(), y_, x_, out);
  scratch.cover({in.window().rows, outputs.columns});
  correlate(in, row_taps_.data(), Axis{}, x_, scratch);
  correlate(scratch, taps_.data(), y_, Axis{}, out);
}

template class Resampler<float>;
template class Resampler<double>;

}  // namespace gan::ops::cpu
