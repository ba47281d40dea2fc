// The strided filtered_lrelu kernel's geometry: a block's share of the map, and a plane's buffers in shared memory.
#pragma once

#include "ops/cuda/common/elements.cuh"
#include "ops/cuda/filtered_lrelu/strided/params.h"

namespace gan::ops::cuda::strided {

constexpr int kPlanes = kBlockThreads / 32;  ///< the planes of a block, one for each warp
/// The output rows that a band makes and throws away before its first whole one.
constexpr int kRunIn = kTapsPerPhase - 1;
/// The columns that the movers cover at once: a warp's 32 lanes lie over two rows.
constexpr int kPatchColumns = 32 / 2;

constexpr int round_up(int count, int multiple) { return (count + multiple - 1) / multiple * multiple; }

/// The input columns that `high` high-rate columns read, at the worst phase.
constexpr int inputs_for(int high, int up) { return static_cast<int>(ceil_div(high - 1, up)) + kTapsPerPhase; }

/// The output columns that `high` high-rate columns are enough for.
constexpr int outputs_from(int high, int down) { return (high - kTapsPerPhase * down) / down + 1; }

/// The factors of the input, the output and the gate; the last is 0 if there is no gate. A step takes in 8 rows of
/// whichever map is the coarser.
template <int kUp_, int kDown_, int kGateUp_>
struct Chain {
  static constexpr int kUp = kUp_, kDown = kDown_, kGateUp = kGateUp_;
  static constexpr bool kGated = kGateUp != 0;
  static constexpr int kHighRows = 8 * (kUp > kGateUp ? kUp : kGateUp);
  static constexpr int kInRows = kHighRows / kUp, kOutRows = kHighRows / kDown;
};

/// A step's rows of one map. The 16 bytes at the end of a row spread the rows over the banks.
template <typename Element, int kRows_, int kColumns_>
struct alignas(16) Rows {
  static constexpr int kRows = kRows_, kColumns = kColumns_;
  Element at[kRows][kColumns + 16 / sizeof(Element)];
};

/// High-rate sample m reads kTapsPerPhase inputs from this one on. Input i meets tap i * kUp + padding - m.
template <int kUp>
__device__ int first_input(int m, int padding) {
  return (m - padding + kUp - 1) >> (kUp / 2);
}

/// Tap i of a term to correlate with; zero outside the filter.
__device__ inline float tap(const Taps& taps, const float (&term)[kMostTaps], int i) {
  if (!within(i, taps.count)) return 0;
  const int index = taps.flip ? i : taps.count - 1 - i;
  return taps.on_device != nullptr ? taps.on_device[index] : term[index];
}

/// A block's share: outputs [y0, y1) x [x0, x1) of kPlanes planes, which are counted through the samples.
/// Step s writes kOutRows rows from y0 - kRunIn + s * kOutRows.
struct Strip {
  int64_t first_plane;
  int part;  ///< which of a plane's strips and bands
  int x0, x1, y0, y1;
};

/// Where a strip starts in a source: its first input, and the tap by which that meets the first high-rate sample.
struct Origin {
  int y, x, tap_y, tap_x;
};

template <int kUp, int kDown>
__device__ Origin origin_in(const Source& source, const Strip& strip) {
  const int y = first_input<kUp>(kDown * strip.y0, source.top);
  const int x = first_input<kUp>(kDown * strip.x0, source.left);
  return {y, x, y * kUp + source.top - kDown * strip.y0, x * kUp + source.left - kDown * strip.x0};
}

}  // namespace gan::ops::cuda::strided
