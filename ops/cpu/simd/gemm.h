// The matrix product at the heart of the convolutions.
#pragma once

#include "ops/cpu/simd/kernels.h"
#include "ops/cpu/simd/vector.h"

namespace gan::ops::cpu::simd::GAN_SIMD {

/// The vectors across a panel of weights. Six rows of this many fill three quarters of the registers.
inline constexpr int kPanelVectors = kRegisters / 8;
inline constexpr int64_t kPanelOutputs = kPanelVectors * kLanes;

/// Computes a PanelProduct whose `columns` are at most kVectors whole vectors. Every sum runs over the depth in order.
template <int kVectors = kPanelVectors>
[[gnu::noinline]] void multiply_panel(const PanelProduct& p) {
  if constexpr (kVectors > 1) {
    if (p.columns < kVectors * kLanes) return multiply_panel<kVectors - 1>(p);
  }
  const int64_t a_pitch = p.a_pitch, c_pitch = p.c_pitch;
  const int64_t depth = p.depth;
  const float* next_b = p.next_b;
  int64_t ahead = 0;
  const int64_t ahead_step = kVectors * kLanes * kTilesAtOnce / p.rows;
  for (int64_t row = 0; row < p.rows; row += kTilesAtOnce) {
    const float* a = p.a + row * a_pitch;
    const float* b = p.b;
    std::array<Vectors<kVectors>, kTilesAtOnce> sums{};
#pragma GCC unroll 2
    for (int64_t k = 0; k < depth; ++k, b += kVectors * kLanes, ahead += ahead_step) {
      prefetch(next_b, ahead);
      GAN_UNROLL
      for (int i = 0; i < kTilesAtOnce; ++i) {
        GAN_UNROLL
        for (int j = 0; j < kVectors; ++j) sums[i][j] += a[i * a_pitch + k] * load(b + j * kLanes);
      }
    }
    float* c = p.c + row * c_pitch;
    GAN_UNROLL
    for (int i = 0; i < kTilesAtOnce; ++i) {
      GAN_UNROLL
      for (int j = 0; j < kVectors; ++j) store(c + i * c_pitch + j * kLanes, sums[i][j]);
    }
  }
}

}  // namespace gan::ops::cpu::simd::GAN_SIMD
