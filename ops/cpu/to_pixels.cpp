// Computes  the last layer: a 1x1 convolution to at most four colours, its scale, bias and clamp, and the bytes.
// Tiling    A task is one row. The colours are the lanes of one vector, and several pixels are summed at once to hide
//           the latency of addition.
// Traffic   One read of x, and a byte written for each colour.
#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "ops/cpu/scalars.h"
#include "ops/cpu/threads.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cpu {
namespace {

constexpr int kMaxColours = 4;
constexpr int kPixelsAtOnce = 4;

/// A vector with a lane for each colour.
template <typename Real>
struct Colours {
  using Lanes [[gnu::vector_size(kMaxColours * sizeof(Real))]] = Real;
  Lanes lanes{};
};

using Levels [[gnu::vector_size(kMaxColours * sizeof(int32_t))]] = int32_t;

/// Turns one sample's sums into bytes.
template <typename Real>
class Quantiser {
 public:
  Quantiser(const detail::ToPixelsProblem& p, int64_t n)
      : colours_(p.colours), clamp_(p.clamp), gain_(Real{127.5} * p.output_scale) {
    for (int o = 0; o < p.colours; ++o) {
      scale_.lanes[o] = p.scale[n * p.scale_stride + o];
      bias_.lanes[o] = p.bias[o];
    }
  }

  void write(const Colours<Real>& sums, uint8_t* bytes) {
    auto v = scale_.lanes * sums.lanes + bias_.lanes;
    probe_.lanes += v * 0;
    v = v < clamp_ ? v : clamp_;
    v = (v > -clamp_ ? v : -clamp_) * gain_ + 128;
    v = v < 255 ? v : 255;
    const auto levels = __builtin_convertvector(v > 0 ? v : 0, Levels);
    for (int o = 0; o < kMaxColours; ++o) {
      if (o < colours_) bytes[o] = static_cast<uint8_t>(levels[o]);
    }
  }

  bool all_were_finite() const { return probe_.lanes[0] + probe_.lanes[1] + probe_.lanes[2] + probe_.lanes[3] == 0; }

 private:
  int colours_;
  Real clamp_, gain_;
  Colours<Real> scale_, bias_;
  Colours<Real> probe_;  ///< zero, until a value that is not finite turns it into NaN
};

template <typename T, typename Real>
void run_row(const detail::ToPixelsProblem& p, const std::vector<Colours<Real>>& weights, int64_t n, int64_t row) {
  const T* x = static_cast<const T*>(p.x.data) + n * p.x.stride_n + row * p.x.stride_h;
  uint8_t* bytes = p.bytes + (n * p.x.h + row) * p.x.w * p.colours;
  Quantiser<Real> quantiser(p, n);
  for (int64_t first = 0; first < p.x.w; first += kPixelsAtOnce) {
    const auto column = [&](int i) { return std::min(first + i, p.x.w - 1); };
    std::array<Colours<Real>, kPixelsAtOnce> sums;
    for (int64_t c = 0; c < p.channels; ++c) {
      for (int i = 0; i < kPixelsAtOnce; ++i) {
        sums[i].lanes += weights[c].lanes * static_cast<Real>(x[column(i) * p.x.stride_w + c * p.x.stride_c]);
      }
    }
    for (int i = 0; i < kPixelsAtOnce; ++i) quantiser.write(sums[i], bytes + column(i) * p.colours);
  }
  if (!quantiser.all_were_finite()) std::atomic_ref(p.spoiled[n]).store(true, std::memory_order_relaxed);
}

template <typename T>
void run(const detail::ToPixelsProblem& p) {
  std::vector<Colours<RealFor<T>>> weights(p.channels);
  for (int o = 0; o < p.colours; ++o) {
    for (int64_t c = 0; c < p.channels; ++c) weights[c].lanes[o] = p.weight[o * p.channels + c];
  }
  parallel_for(p.x.n * p.x.h,
               [&](int64_t task, int /*thread*/) { run_row<T>(p, weights, task / p.x.h, task % p.x.h); });
}

}  // namespace

void to_pixels(const detail::ToPixelsProblem& problem) {
  with_type(problem.scalar, [&]<typename T>() { run<T>(problem); });
}

}  // namespace gan::ops::cpu
