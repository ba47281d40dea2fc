// Register-blocked filter passes over rows whose pixels are vectors of channels. Each keeps eight sums in flight,
// which is what two fused multiply-add units with a latency of four need.
#pragma once

#include "ops/cpu/simd/kernels.h"
#include "ops/cpu/simd/vector.h"

namespace gan::ops::cpu::simd::GAN_SIMD {

inline constexpr int kRun = 8;      ///< outputs of a horizontal pass at a time
inline constexpr int kPairRun = 4;  ///< columns of a vertical pass at a time; it makes two rows

/// sums[i] += the sum over k of taps[k] * sample(i + k). It takes 19 loads for 48 multiply-adds.
template <typename Sample>
[[gnu::always_inline]] inline void filter_run(const Phase& taps, Sample sample, Vectors<kRun>& sums) {
  GAN_UNROLL
  for (int j = 0; j < kRun + kPhaseTaps - 1; ++j) {
    const Vector v = sample(j);
    GAN_UNROLL
    for (int k = 0; k < kPhaseTaps; ++k) {
      if (j - k >= 0 && j - k < kRun) sums[j - k] += taps[k] * v;
    }
  }
}

/// Downsamples by 2: sums[i] += the sum over the twelve taps k of taps[k % 2][k / 2] * sample(2i + k).
template <typename Sample>
[[gnu::always_inline]] inline void decimate_run(const DownPhases& taps, Sample sample, Vectors<kRun>& sums) {
#pragma GCC unroll 1  // Only one phase's taps fit in the registers.
  for (int64_t phase = 0; phase < 2; ++phase) {
    filter_run(taps[phase], [&](int64_t j) { return sample(2 * j + phase); }, sums);
  }
}

/// Two weighted sums of rows, the second kLag rows further down: out[i][c] is the sum over k < kTaps of
/// tap(i, k) * rows[i * kLag + k][c], for `columns` rounded up to kPairRun.
template <int kTaps, int kLag, typename Tap>
void filter_row_pair(const std::array<const Vector*, kTaps + kLag>& rows, Tap tap, int64_t columns,
                     const std::array<Vector*, 2>& out) {
  for (int64_t column = 0; column < columns; column += kPairRun) {
    Vectors<kPairRun> first{};
    Vectors<kPairRun> second{};
    GAN_UNROLL
    for (int k = 0; k < kTaps + kLag; ++k) {
      GAN_UNROLL
      for (int c = 0; c < kPairRun; ++c) {
        const Vector v = rows[k][column + c];
        if (k < kTaps) first[c] += tap(0, k) * v;
        if (k >= kLag) second[c] += tap(1, k - kLag) * v;
      }
    }
    GAN_UNROLL
    for (int c = 0; c < kPairRun; ++c) {
      out[0][column + c] = first[c];
      out[1][column + c] = second[c];
    }
  }
}

}  // namespace gan::ops::cpu::simd::GAN_SIMD
