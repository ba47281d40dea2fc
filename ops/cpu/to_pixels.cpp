// Computes  the last layer: a 1x1 convolution to at most four colours, its scale, bias and clamp, and the bytes.
// Tiling    A task is one row. The colours are the lanes of one vector, and several pixels are summed at once to hide
//           the latency of addition.
// Traffic   One read of x, and a byte written for each colour.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <vector>

#include "ops/cpu/kernels.h"
#include "ops/cpu/scalars.h"
#include "ops/cpu/threads.h"

namespace gan::ops::cpu {
namespace {

constexpr int kMaxColours = 4;
constexpr int kPixelsAtOnce = 4;

template <typename Real>
using Colours = std::array<Real, kMaxColours>;

/// Writes the bytes of one pixel of sample n. Returns whether its values were finite.
template <typename Real>
bool quantise(const detail::ToPixelsProblem& p, int64_t n, const Colours<Real>& sums, uint8_t* bytes) {
  bool finite = true;
  for (int o = 0; o < p.colours; ++o) {
    const Real v = p.scale[n * p.scale_stride + o] * sums[o] + p.bias[o];
    finite &= std::isfinite(v);
    const Real level = std::clamp<Real>(v, -p.clamp, p.clamp) * p.output_scale * Real{127.5} + 128;
    bytes[o] = static_cast<uint8_t>(std::min<Real>(255, std::max<Real>(0, level)));  // NaN becomes 0.
  }
  return finite;
}

template <typename T, typename Real>
void run_row(const detail::ToPixelsProblem& p, const std::vector<Colours<Real>>& weights, int64_t n, int64_t row) {
  const T* x = static_cast<const T*>(p.x.data) + n * p.x.stride_n + row * p.x.stride_h;
  uint8_t* bytes = p.bytes + (n * p.x.h + row) * p.x.w * p.colours;
  bool finite = true;
  for (int64_t first = 0; first < p.x.w; first += kPixelsAtOnce) {
    const auto column = [&](int i) { return std::min(first + i, p.x.w - 1); };
    std::array<Colours<Real>, kPixelsAtOnce> sums{};
    for (int64_t c = 0; c < p.channels; ++c) {
      for (int i = 0; i < kPixelsAtOnce; ++i) {
        const auto v = static_cast<Real>(x[column(i) * p.x.stride_w + c * p.x.stride_c]);
        for (int o = 0; o < kMaxColours; ++o) sums[i][o] += weights[c][o] * v;
      }
    }
    for (int i = 0; i < kPixelsAtOnce; ++i) finite &= quantise(p, n, sums[i], bytes + column(i) * p.colours);
  }
  if (!finite) std::atomic_ref(p.spoiled[n]).store(true, std::memory_order_relaxed);
}

template <typename T>
void run(const detail::ToPixelsProblem& p) {
  std::vector<Colours<RealFor<T>>> weights(p.channels);
  for (int o = 0; o < p.colours; ++o) {
    for (int64_t c = 0; c < p.channels; ++c) weights[c][o] = p.weight[o * p.channels + c];
  }
  parallel_for(p.x.n * p.x.h,
               [&](int64_t task, int /*thread*/) { run_row<T>(p, weights, task / p.x.h, task % p.x.h); });
}

}  // namespace

void to_pixels(const detail::ToPixelsProblem& problem) {
  with_type(problem.scalar, [&]<typename T>() { run<T>(problem); });
}

}  // namespace gan::ops::cpu
