// Computes  one row of blur_styled_act or of styled_act, with the channels along the vectors.
// Traffic   x and y move once. The blur sums its four rows into a line of scratch, and filters along that.
#pragma once

#include "ops/cpu/simd/kernels.h"
#include "ops/cpu/simd/vector.h"

namespace gan::ops::cpu::simd::GAN_SIMD {

/// The activation of one row of one sample.
class RowActivation {
 public:
  RowActivation(const detail::StyledProblem& p, int64_t n, int64_t row, int64_t width)
      : demodulation_(p.demodulation.data + n * p.demodulation.stride),
        bias_(p.bias),
        noise_(p.noise.data == nullptr ? nullptr : p.noise.data + n * p.noise.stride + row * width),
        style_(p.style.data == nullptr ? nullptr : p.style.data + n * p.style.stride),
        y_(p.y.data == nullptr ? nullptr : static_cast<float*>(p.y.data) + (n * p.y.h + row) * width * p.x.c),
        channels_(p.x.c),
        gain_(p.gain),
        gain_below_(p.gain * p.slope),
        clamp_(p.clamp) {}

  /// Returns v, and writes it to y with its style. A NaN passes the clamp.
  [[gnu::always_inline]] Vector operator()(Vector x, int64_t column, int64_t c) const {
    Vector v = x * load(demodulation_ + c) + (load(bias_ + c) + (noise_ == nullptr ? 0 : noise_[column]));
    v = larger(broadcast(-clamp_), smaller(broadcast(clamp_), larger(v * gain_below_, v * gain_)));
    if (y_ != nullptr) store(y_ + column * channels_ + c, style_ == nullptr ? v : v * load(style_ + c));
    return v;
  }

 private:
  const float *demodulation_, *bias_, *noise_, *style_;
  float* y_;
  int64_t channels_;
  float gain_, gain_below_, clamp_;
};

/// `line` has room for a row of x with a pixel on either side.
inline void blur_styled_row(const detail::BlurStyledProblem& p, int64_t n, int64_t row, float* line) {
  constexpr int kTaps = detail::kBlurTaps;
  const detail::Map x = p.styled.x;
  const int64_t row_floats = x.w * x.c;
  for (int64_t c = 0; c < x.c; c += kLanes) {
    store(line + c, Vector{});
    store(line + x.c + row_floats + c, Vector{});
  }
  // A row beyond the edge is replaced by this one, with a tap of zero.
  Vectors<kTaps> down, across;
  const float* rows[kTaps];
  for (int k = 0; k < kTaps; ++k) {
    const bool inside = row - 1 + k >= 0 && row - 1 + k < x.h;
    rows[k] = static_cast<const float*>(x.data) + (n * x.h + (inside ? row - 1 + k : row)) * row_floats;
    across[k] = broadcast(p.taps[k]);
    down[k] = inside ? across[k] : Vector{};
  }
  for (int64_t i = 0; i < row_floats; i += kLanes) {
    Vector sum{};
    GAN_UNROLL
    for (int k = 0; k < kTaps; ++k) sum += down[k] * load(rows[k] + i);
    store(line + x.c + i, sum);
  }
  const RowActivation activate(p.styled, n, row, x.w - 1);
  for (int64_t column = 0; column < x.w - 1; ++column) {
    for (int64_t c = 0; c < x.c; c += kLanes) {
      Vector sum{};
      GAN_UNROLL
      for (int k = 0; k < kTaps; ++k) sum += across[k] * load(line + (column + k) * x.c + c);
      activate(sum, column, c);
    }
  }
}

inline float sum_of_lanes(Vector v) {
  using Quad = float __attribute__((vector_size(4 * sizeof(float))));
  Quad sum{};
  GAN_UNROLL
  for (int i = 0; i < kLanes; i += 4) sum += Quad{v[i], v[i + 1], v[i + 2], v[i + 3]};
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/// `weights` is [kMostColours][channels] for this sample, with its styles and scales in it, and zeros for no colour.
inline void styled_row(const detail::StyledRgbProblem& p, int64_t n, int64_t row, const float* weights) {
  const detail::Map x = p.styled.x;
  const RowActivation activate(p.styled, n, row, x.w);
  const float* in = static_cast<const float*>(x.data) + (n * x.h + row) * x.w * x.c;
  for (int64_t column = 0; column < x.w; ++column, in += x.c) {
    Vectors<kMostColours> sums{};
    for (int64_t c = 0; c < x.c; c += kLanes) {
      const Vector v = activate(load(in + c), column, c);
      GAN_UNROLL
      for (int o = 0; o < kMostColours; ++o) sums[o] += v * load(weights + o * x.c + c);
    }
    for (int o = 0; o < p.colours; ++o) {
      const int64_t at = ((n * p.colours + o) * x.h + row) * x.w + column;
      const float sum = sum_of_lanes(sums[o]) + p.bias[o];
      const float clamped = sum > p.clamp ? p.clamp : sum < -p.clamp ? -p.clamp : sum;
      p.image[at] = p.base == nullptr ? clamped : clamped + p.base[at];
    }
  }
}

}  // namespace gan::ops::cpu::simd::GAN_SIMD
