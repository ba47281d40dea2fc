// The float32 passes for a 12x12 filter, with the interfaces of the separable ones. The taps come from the kernel's
// parameters.
#pragma once

#include "ops/cuda/walk/separable_passes.cuh"

namespace gan::ops::cuda::walk {

template <int kRows>
class WholeUpsampler {
 public:
  using Buffer = typename SeparableUpsampler<2, kRows>::Buffer;
  struct Scratch {};

  __device__ WholeUpsampler(const Params& p, const Source&, const Origin&, Scratch&) : p_(p) {}

  __device__ void advance(const Buffer& buffer, int row) {
    for (int c = 0; c < kWindow; ++c) {
      for (int r = 0; r + 1 < kWindow; ++r) window_[r][c] = window_[r + 1][c];
      window_[kWindow - 1][c] = buffer.at[row][lane_index() + c];
    }
  }

  __device__ Two run(const Buffer& buffer, int m) {
    if (m % 2 == 0) advance(buffer, m / 2);
    Two high{};
#pragma unroll
    for (int r = 0; r < kWindow; ++r) {
      for (int c = 0; c < kWindow; ++c) high.add(window_[r][c], taps_at(2 * r + 1 - m % 2, c));
    }
    return high;
  }

 private:
  /// Loaded anew each time, since the compiler would keep all 196 in registers and spill the rest.
  __device__ Two taps_at(int row, int c) const {
    Two taps{};
    asm volatile("ld.param.v2.f32 {%0, %1}, [%2];"
                 : "=f"(taps.right), "=f"(taps.left)
                 : "l"(__cvta_generic_to_grid_constant(&p_.whole[row][2 * c])));
    return taps;
  }

  const Params& p_;
  float window_[kWindow][kWindow] = {};
};

template <int kRows>
class WholeDownsampler {
 public:
  static constexpr int kWidth = SeparableDownsampler<2, kRows>::kWidth;
  using Buffer = typename SeparableDownsampler<2, kRows>::Buffer;
  struct Scratch {};

  __device__ WholeDownsampler(const Params& p, Scratch&) : p_(p) {}

  __device__ void run(const Two& high, int m, Buffer& buffer) {
#pragma unroll
    for (int i = 0; i < kTapsPerPhase; ++i) {
      const auto& taps = p_.whole[2 * (kRunIn - i) + m % 2];
      for (int j = 0; j < kTapsPerPhase; ++j) {
        sums_[i][j] += taps[2 * j] * high.left;
        sums_[i][j] += taps[2 * j + 1] * high.right;
      }
    }
    if (m % 2 == 0) return;
    float total = sums_[0][0];
    for (int j = 1; j < kTapsPerPhase; ++j) total += __shfl_down_sync(kAllLanes, sums_[0][j], j);
    buffer.at[m / 2][lane_index()] = total;
    for (int j = 0; j < kTapsPerPhase; ++j) {
      for (int i = 0; i < kRunIn; ++i) sums_[i][j] = sums_[i + 1][j];
      sums_[kRunIn][j] = 0;
    }
  }

 private:
  const Params& p_;
  /// This lane's part of the output rows that are begun, oldest first, in the column j to the left of its own.
  float sums_[kTapsPerPhase][kTapsPerPhase] = {};
};

}  // namespace gan::ops::cuda::walk
