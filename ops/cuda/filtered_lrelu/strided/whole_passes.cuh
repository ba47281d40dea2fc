// The float32 passes for a 12x12 filter, with the interfaces of the separable ones.
#pragma once

#include "ops/cuda/filtered_lrelu/strided/separable_passes.cuh"

namespace gan::ops::cuda::strided {

template <int kRows>
class WholeUpsampler {
 public:
  using Buffer = typename SeparableUpsampler<2, kRows>::Buffer;
  /// For each column and row of a window, the taps by which it meets 2x2 high-rate samples.
  using Scratch = Pack<Two, 2>[kWindow][kWindow];

  /// The warp must synchronise before `taps` is used.
  __device__ WholeUpsampler(const Params& p, const Source&, const Origin&, Scratch& taps) : taps_(taps) {
    for (int i = lane_index(); i < 2 * kWindow * kWindow; i += 32) {
      const int row = i / kWindow;
      const int c = i % kWindow;
      taps[c][row / 2].values[1 - row % 2] = {p.whole[row][2 * c + 1], p.whole[row][2 * c]};
    }
  }

  __device__ void lead_in(const Buffer& buffer) { advance(buffer, kRows - 8); }

  __device__ Two run(const Buffer& buffer, int m) {
    if (m % kDone == 0) advance(buffer, m / 2);
    return sums_[m % kDone];
  }

 private:
  /// The high-rate rows that 8 input rows complete, and those that they only begin.
  static constexpr int kDone = 16, kBegun = 2 * (kWindow - 1);

  __device__ void advance(const Buffer& buffer, int first_row) {
    for (int m = 0; m < kDone + kBegun; ++m) sums_[m] = m < kBegun ? sums_[m + kDone] : Two{};
    // Unrolled, this would keep all 196 taps in registers and spill the rest.
#pragma unroll 1
    for (int c = 0; c < kWindow; ++c) {
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        const float value = buffer.at[first_row + i][lane_index() + c];
        for (int k = 0; k < 2 * kWindow; ++k) {
          sums_[kBegun + 2 * (i - k / 2) + k % 2].add(value, taps_[c][k / 2].values[k % 2]);
        }
      }
    }
  }

  const Scratch& taps_;
  Two sums_[kDone + kBegun] = {};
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

}  // namespace gan::ops::cuda::strided
