// The three transforms of F(4, 3), after Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2016).
// The points are 0, +-a, +-b and infinity. With a = 5/8 and b = 3/2 the rounding error is smaller than with the usual
// 1 and 2, and with fused multiply-adds the cost is the same.
#pragma once

#include "ops/cpu/simd/kernels.h"
#include "ops/cpu/simd/vector.h"

namespace gan::ops::cpu::simd::GAN_SIMD {

inline constexpr float kA = 0.625F;
inline constexpr float kB = 1.5F;
inline constexpr float kAA = kA * kA;
inline constexpr float kBB = kB * kB;

struct WeightTransform {
  static constexpr int kIn = 3;
  static constexpr int kOut = kPatchSide;

  [[gnu::always_inline]] static Vectors<kOut> apply(const Vectors<kIn>& g) {
    constexpr float kScaleA = 1 / (2 * kAA * (kAA - kBB));
    constexpr float kScaleB = 1 / (2 * kBB * (kBB - kAA));
    const Vector even_a = g[0] + kAA * g[2];
    const Vector even_b = g[0] + kBB * g[2];
    return {1 / (kAA * kBB) * g[0],         kScaleA * (even_a + kA * g[1]), kScaleA * (even_a - kA * g[1]),
            kScaleB * (even_b + kB * g[1]), kScaleB * (even_b - kB * g[1]), g[2]};
  }
};

struct InputTransform {
  static constexpr int kIn = kPatchSide;
  static constexpr int kOut = kPatchSide;

  [[gnu::always_inline]] static Vectors<kOut> apply(const Vectors<kIn>& d) {
    const Vector even_a = d[4] - kBB * d[2];
    const Vector odd_a = d[3] - kBB * d[1];
    const Vector even_b = d[4] - kAA * d[2];
    const Vector odd_b = d[3] - kAA * d[1];
    return {d[4] + kAA * kBB * d[0] - (kAA + kBB) * d[2],
            even_a + kA * odd_a,
            even_a - kA * odd_a,
            even_b + kB * odd_b,
            even_b - kB * odd_b,
            d[5] + kAA * kBB * d[1] - (kAA + kBB) * d[3]};
  }
};

struct OutputTransform {
  static constexpr int kIn = kPatchSide;
  static constexpr int kOut = kTileSide;

  [[gnu::always_inline]] static Vectors<kOut> apply(const Vectors<kIn>& m) {
    const Vector even_a = m[1] + m[2];
    const Vector odd_a = m[1] - m[2];
    const Vector even_b = m[3] + m[4];
    const Vector odd_b = m[3] - m[4];
    return {m[0] + even_a + even_b, kA * odd_a + kB * odd_b, kAA * even_a + kBB * even_b,
            m[5] + kAA * kA * odd_a + kBB * kB * odd_b};
  }
};

/// Transforms the square that read(row, column) gives along both axes, and hands it to write(row, column, value).
template <typename Transform, typename Read, typename Write>
[[gnu::always_inline]] inline void transform_square(Read read, Write write) {
  std::array<Vectors<Transform::kIn>, Transform::kOut> columns;
  for (int64_t i = 0; i < Transform::kIn; ++i) {
    Vectors<Transform::kIn> row;
    GAN_UNROLL
    for (int j = 0; j < Transform::kIn; ++j) row[j] = read(i, j);
    const auto transformed = Transform::apply(row);
    GAN_UNROLL
    for (int j = 0; j < Transform::kOut; ++j) columns[j][i] = transformed[j];
  }
  for (int64_t j = 0; j < Transform::kOut; ++j) {
    const auto transformed = Transform::apply(columns[j]);
    GAN_UNROLL
    for (int i = 0; i < Transform::kOut; ++i) write(i, j, transformed[i]);
  }
}

}  // namespace gan::ops::cpu::simd::GAN_SIMD
