// The two passes of group_norm over a run of channels-last pixels.
#pragma once

#include <numbers>

#include "ops/cpu/simd/kernels.h"
#include "ops/cpu/simd/vector.h"

namespace gan::ops::cpu::simd::GAN_SIMD {

/// e to the power of v, within 2 units in the last place for v from -87 to 87, to which it is limited. NaN stays NaN.
inline Vector exponential(Vector v) {
  using Integers = int32_t __attribute__((vector_size(sizeof(Vector))));
  constexpr float kRounder = 0x1.8p23F;      // Adding it leaves a whole number in the low bits.
  constexpr float kShortLn2 = 355.0F / 512;  // Its whole multiples are exact.
  constexpr float kExcess = kShortLn2 - std::numbers::ln2;
  v = smaller(broadcast(87), larger(broadcast(-87), v));
  const Vector shifted = v * std::numbers::log2e_v<float> + kRounder;
  const Vector twos = shifted - kRounder;
  const Vector rest = v - twos * kShortLn2 + twos * kExcess;
  Vector series = broadcast(1.0F / 5040);
  GAN_UNROLL
  for (const float term : {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = series * rest + term;
  return series * reinterpret_cast<Vector>((reinterpret_cast<Integers>(shifted) + 127) << 23);
}

inline void sum_pixels(const PixelRun& run, const float* origin, float* sums, float* squares) {
  for (int64_t channel = 0; channel < run.channels; channel += kLanes) {
    const Vector centre = load(origin + channel);
    Vector sum{};
    Vector square{};
    for (int64_t pixel = 0; pixel < run.pixels; ++pixel) {
      const Vector v = load(run.x + pixel * run.channels + channel) - centre;
      sum += v;
      square += v * v;
    }
    store(sums + channel, sum);
    store(squares + channel, square);
  }
}

inline void normalise_pixels(const PixelRun& run, const ChannelLines& lines, bool silu, float* y) {
  for (int64_t first = 0; first < run.pixels * run.channels; first += run.channels) {
    for (int64_t channel = 0; channel < run.channels; channel += kLanes) {
      const Vector centred = load(run.x + first + channel) - load(lines.origin + channel);
      const Vector v = centred * load(lines.slope + channel) + load(lines.level + channel);
      store(y + first + channel, silu ? v / (1 + exponential(-v)) : v);
    }
  }
}

}  // namespace gan::ops::cpu::simd::GAN_SIMD
