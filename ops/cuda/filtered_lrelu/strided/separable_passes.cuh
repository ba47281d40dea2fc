// The float32 passes for a separable filter. A lane keeps the rows that the passes along y need in its registers, so
// only the passes along x read shared memory.
#pragma once

#include "ops/cuda/filtered_lrelu/strided/geometry.cuh"

namespace gan::ops::cuda::strided {

/// A strip's width at the high rate, in float32: two columns for each lane.
constexpr int kWarpColumns = 2 * 32;

/// The values of a lane's two high-rate columns.
struct Two {
  float left, right;

  __device__ void add(float tap, const Two& other) {
    left += tap * other.left;
    right += tap * other.right;
  }
};

template <int kUp, int kRows>
class SeparableUpsampler {
 public:
  /// A row reaches to the end of the last lane's window, in whole packs of 16 bytes.
  using Buffer = Rows<float, kRows, round_up(ceil_div(kWarpColumns - 2, kUp) + kWindow, kPer16Bytes<float>)>;
  using Scratch = Pack<float, kWindow + 1>[kUp];

  /// The warp must synchronise before `phases` is used.
  __device__ SeparableUpsampler(const Params&, const Source& source, const Origin& origin, Scratch& phases)
      : phases_(phases), column_(first_input<kUp>(2 * lane_index(), origin.tap_x)) {
    const Taps& taps = source.taps;
    const int lane = lane_index();
    for (int i = 0; i < kWindow; ++i) {
      const int index = (column_ + i) * kUp + origin.tap_x - 2 * lane;
      x_[i] = {kUp * tap(taps, taps.x[0], index), kUp * tap(taps, taps.x[0], index - 1)};
    }
    if (const int phase = lane / 8; phase < kUp) {
      phases[phase].values[lane % 8] = kUp * source.gain * tap(taps, taps.y[0], lane % 8 * kUp + origin.tap_y - phase);
    }
  }

  /// Takes the rows that come before the first step's: all but one of a window, at the end of the buffer.
  __device__ void lead_in(const Buffer& buffer) {
#pragma unroll
    for (int row = kRows - (kWindow - 1); row < kRows; ++row) advance(buffer, row);
  }

  /// Makes the step's high-rate row m. Call it for each in turn.
  __device__ Two run(const Buffer& buffer, int m) {
    if (m % kUp == 0) advance(buffer, m / kUp);
    Two high{};
    for (int i = 0; i < kWindow; ++i) high.add(phases_[m % kUp].values[i], rows_[i]);
    return high;
  }

 private:
  __device__ void advance(const Buffer& buffer, int row) {
    for (int i = 0; i + 1 < kWindow; ++i) rows_[i] = rows_[i + 1];
    Two& newest = rows_[kWindow - 1] = {};
    for (int i = 0; i < kWindow; ++i) newest.add(buffer.at[row][column_ + i], x_[i]);
  }

  const Scratch& phases_;
  int column_;
  Two x_[kWindow], rows_[kWindow] = {};
};

template <int kDown, int kRows>
class SeparableDownsampler {
 public:
  static constexpr int kTaps = kTapsPerPhase * kDown;
  static constexpr int kWidth = outputs_from(kWarpColumns, kDown);
  using Buffer = Rows<float, kRows, round_up(kWidth, kPatchColumns)>;

  struct alignas(16) Scratch {
    float y_taps[kTaps], x_taps[kTaps];
    Pack<float, 2> rows[8][kWarpColumns / 2 + 4];  ///< filtered along y; the 4 spreads the rows over the banks
  };

  /// The warp must synchronise before `scratch` is used.
  __device__ SeparableDownsampler(const Params& p, Scratch& scratch) : scratch_(scratch) {
    const Taps& taps = p.down;
    if (const int lane = lane_index(); lane < kTaps) {
      scratch.y_taps[lane] = tap(taps, taps.y[0], lane);
      scratch.x_taps[lane] = tap(taps, taps.x[0], lane);
    }
  }

  /// Takes the step's high-rate row m. Call it for each in turn.
  __device__ void run(const Two& high, int m, Buffer& buffer) {
    for (int i = 0; i < kTapsPerPhase; ++i) sums_[i].add(scratch_.y_taps[(kRunIn - i) * kDown + m % kDown], high);
    if ((m + 1) % kDown != 0) return;
    const int row = m / kDown;
    scratch_.rows[row % 8][lane_index()] = {sums_[0].left, sums_[0].right};
    for (int i = 0; i < kRunIn; ++i) sums_[i] = sums_[i + 1];
    sums_[kRunIn] = {};
    if (row % 8 == 7) along_x(buffer, row - 7);
  }

 private:
  /// Filters the 8 rows in the scratch along x, into the buffer. Four lanes share each row.
  __device__ void along_x(Buffer& buffer, int first_row) const {
    constexpr int kRun = (kWidth + 3) / 4;
    const int row = lane_index() / 4;
    const int first = lane_index() % 4 * kRun;
    __syncwarp();
    Pack<float, 2> pairs[((kRun - 1) * kDown + kTaps) / 2];
    for (int i = 0; i < static_cast<int>(std::extent_v<decltype(pairs)>); ++i) {
      pairs[i] = scratch_.rows[row][first * kDown / 2 + i];
    }
    __syncwarp();
    float sums[kRun] = {};
#pragma unroll
    for (int t = 0; t < kTaps; ++t) {
      for (int i = 0; i < kRun; ++i) sums[i] += scratch_.x_taps[t] * pairs[(i * kDown + t) / 2].values[t % 2];
    }
    for (int i = 0; i < kRun; ++i) buffer.at[first_row + row][first + i] = sums[i];
  }

  Scratch& scratch_;
  Two sums_[kTapsPerPhase] = {};  ///< the output rows that are begun, oldest first
};

}  // namespace gan::ops::cuda::strided
