// What a warp of tiled_conv does with its sums before and after the products, straight in its registers.
#pragma once

#include "ops/cuda/tiled_conv/layout.cuh"

namespace gan::ops::cuda::tiled_conv {

/// A warp's sums, for each phase and each row of its units.
template <typename S>
using Sums = float[S::kPhases * S::kRows][S::kWidth / 2];

/// Starts a dense layer's sums at its bias and its residual, which then load while the first patch is on its way.
/// Returns the mask of this lane's pixels: a bit for each row of each of its two units, set where the result is zero.
template <typename S>
__device__ unsigned start_dense_layer(const Params& p, Sums<S>& sums, unsigned first_unit, int slice) {
  const float share = 1 / p.gain;
  unsigned zeros = 0;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const Unit unit(p, first_unit + 8 * half + lane_index() / 4);
    const int rows = unit.sample < p.batch && unit.column < p.in_w ? p.in_h - unit.band * S::kRows : 0;
    const int pixel = (unit.sample * p.in_h + unit.band * S::kRows) * p.in_w + unit.column;
#pragma unroll
    for (int row = 0; row < S::kRows; ++row) {
      const float kept = p.mask != nullptr && row < rows ? __half2float(__ldg(p.mask + pixel + row * p.in_w)) : 1;
      if (kept == 0) zeros |= 1U << (half * S::kRows + row);
    }
#pragma unroll
    for (int group = 0; group < S::kWidth / 8; group += 4) {
      const int channel = slice * S::kWidth + 8 * group + lane_index() % 4 * 8;
      const bool real = channel < p.out_channels;
      const auto biases = same_bits<Pack<__half, 8>>(real ? load_words<8>(p.bias + channel) : uint4{});
#pragma unroll
      for (int row = 0; row < S::kRows; ++row) {
        const auto* const x =
            reinterpret_cast<const __half*>(p.x.data + int64_t{pixel + row * p.in_w} * p.x.pixel_stride);
        const auto bases =
            same_bits<Pack<__half, 8>>(p.residual && real && row < rows ? load_words<8>(x + channel) : uint4{});
#pragma unroll
        for (int i = 0; i < 8; ++i) {
          sums[row][4 * (group + i / 2) + 2 * half + i % 2] =
              fmaf(__half2float(bases.values[i]), share, __half2float(biases.values[i]));
        }
      }
    }
  }
  return zeros;
}

/// Stores this lane's channels of one pixel, from group kGroup of the columns on. `half` picks one of its two units.
template <typename S, int kGroup = 0>
__device__ void store_pixel(const Params& p, const float (&sums)[S::kWidth / 2], int half, int pixel, int slice,
                            float gain) {
  using T = typename S::Element;
  constexpr int kRun = run_of<T>(kGroup, S::kWidth);
  const int channel = slice * S::kWidth + 8 * kGroup + lane_index() % 4 * 2 * kRun;
  if (channel < p.out_channels) {
    float values[2 * kRun];
#pragma unroll
    for (int i = 0; i < 2 * kRun; ++i) {
      const float sum = sums[4 * (kGroup + i / 2) + 2 * half + i % 2];
      values[i] = S::kDense ? gain * fmaxf(sum, sum * p.slope) : sum;
    }
    store_pack(values, static_cast<T*>(p.y) + int64_t{pixel} * p.y_stride + channel);
  }
  if constexpr (8 * (kGroup + kRun) < S::kWidth) store_pixel<S, kGroup + kRun>(p, sums, half, pixel, slice, gain);
}

template <typename S>
__device__ void store_tile(const Params& p, const Sums<S>& sums, unsigned first_unit, int slice, unsigned zeros) {
  constexpr int kStride = S::Form::kStride;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const Unit unit(p, first_unit + 8 * half + lane_index() / 4);
    if (unit.sample >= p.batch) break;
#pragma unroll
    for (int i = 0; i < S::kPhases * S::kRows; ++i) {
      const int y = kStride * (unit.band * S::kRows + i % S::kRows) + i / S::kRows / kStride;
      const int x = kStride * unit.column + i / S::kRows % kStride;
      if (y < p.out_h && x < p.out_w) {
        store_pixel<S>(p, sums[i], half, (unit.sample * p.out_h + y) * p.out_w + x, slice,
                       (zeros >> (half * S::kRows + i) & 1) != 0 ? 0 : p.gain);
      }
    }
  }
}

}  // namespace gan::ops::cuda::tiled_conv
