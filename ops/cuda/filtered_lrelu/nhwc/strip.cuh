// The geometry of the NHWC filtered_lrelu kernel: a block's share of the map, and its planes in shared memory.
#pragma once

#include "ops/cuda/common/mma.cuh"
#include "ops/cuda/filtered_lrelu/nhwc/filter_taps.h"

namespace gan::ops::cuda::nhwc {

/// Four lanes move a pixel, 16 bytes each.
constexpr int kStripChannels = 4 * kPer16Bytes<__half>;
static_assert(kStripChannels == detail::ColourShares::kShareChannels);
/// The warps of a team. One team moves rows, with a warp for each row of a tile, and as many warps filter.
constexpr int kTeamWarps = 8;
constexpr int kTeamThreads = 32 * kTeamWarps;
/// The output rows that a band makes and throws away before its first whole one.
constexpr int kRunIn = kDownTaps / 2 - 1;

struct FilterParams {
  const __half* x;
  __half* y;
  const __half *mix, *bias;
  const float *in_scale, *out_scale;
  int64_t in_scale_stride, out_scale_stride;
  int channels, in_channels, out_channels;
  int in_h, in_w, out_h, out_w, left, top;
  int strip_w, groups;
  bool pairs;  ///< the last group is half empty, and so takes two strips at once
  int band_h;
  FilterTaps taps;
  detail::ColourShares colours;

  // Channels that are only padding, and absent arguments, get the values that change nothing.
  __device__ float bias_of(int c) const { return bias != nullptr && c < channels ? __half2float(bias[c]) : 0; }
  __device__ float in_scale_of(int n, int c) const {
    return in_scale != nullptr && c < channels ? in_scale[n * in_scale_stride + c] : 1;
  }
  __device__ float out_scale_of(int n, int c) const {
    return out_scale != nullptr && c < channels ? out_scale[n * out_scale_stride + c] : 1;
  }
};

/// A strip's width in tiles at the input, the high rate and the output. A step takes in one row of tiles.
template <int kUp>
struct StripShape {
  static constexpr int kFactor = kUp;
  /// A tuning choice. A wider strip spends less on its halo, but with 6 tiles the synchronous form would need more
  /// than sm_75's 64 KiB of shared memory at up 4.
  static constexpr int kOut = 5;
  /// The output columns of a strip: what kOut + 1 input tiles leave after the halos of both filters, at up 2.
  static constexpr int kWidth = 8 * (kOut + 1) - (kTapsPerPhase - 1) - (kDownTaps / 2 - 1);
  static constexpr int kHighColumns = 2 * (kWidth - 1) + kDownTaps;
  static constexpr int kHigh = ceil_div(kHighColumns, 8);
  static constexpr int kIn = ceil_div((kHighColumns - 1) / kUp + kTapsPerPhase, 8);
  static_assert(kHigh == 2 * kOut + 1, "PlaneFilter::down takes a pair of tiles for each output tile, and one more");
  static constexpr int kOutRows = kUp / 2;  ///< rows of output tiles that a step makes
  static constexpr int kOutTiles = kOutRows * kOut;
  static constexpr int kStepRows = 8 * kOutRows;

  /// The output columns of a strip for a given left padding. At up 2, an even padding shifts the phase so that the last
  /// of kWidth columns would read one input past the kIn tiles.
  static int width(int left) { return kWidth - (kUp == 2 && left % 2 == 0 ? 1 : 0); }

  /// High-rate sample m reads six inputs from this one on. Input i meets tap i * kUp + padding - m.
  __device__ static int first_input(int m, int padding) { return (m - padding + kUp - 1) >> (kUp / 2); }
};

// A channel's plane holds rows of input tiles and steps of output tiles. `input(s)` and `output(s)` say where; step s
// reads input(s) and input(s + 1). The 16 bytes at a plane's end spread the planes over the banks.

/// This plane holds three rows of input and two steps of output, so that moving can run ahead of filtering.
template <int kUp>
struct WarpSpecialisedPlane : StripShape<kUp> {
  using Shape = StripShape<kUp>;
  static constexpr bool kWarpSpecialised = true;
  static constexpr int kBytes = (3 * Shape::kIn + 2 * Shape::kOutTiles) * kTileBytes + 16;
  __device__ static uint32_t input(unsigned step) { return step % 3 * Shape::kIn * kTileBytes; }
  __device__ static uint32_t output(unsigned step) {
    return (3 * Shape::kIn + step % 2 * Shape::kOutTiles) * kTileBytes;
  }
};

/// This plane holds two rows of input. A step's output overwrites the older one, and whatever it needs of the gap
/// between the two.
template <int kUp>
struct SynchronousPlane : StripShape<kUp> {
  using Shape = StripShape<kUp>;
  static constexpr bool kWarpSpecialised = false;
  static constexpr int kSecondInput = Shape::kOutTiles > Shape::kIn ? Shape::kOutTiles : Shape::kIn;
  static constexpr int kBytes = (kSecondInput + Shape::kIn) * kTileBytes + 16;
  __device__ static uint32_t input(unsigned step) { return step % 2 * kSecondInput * kTileBytes; }
  __device__ static uint32_t output(unsigned step) { return step % 2 * Shape::kIn * kTileBytes; }
};

/// A block's share: 32 channels from c0 of sample n, and the outputs [y0, y1) x [x0, x1).
/// Step s reads 16 input rows from in_y0 + 8s, and writes kStepRows rows from y0 - kRunIn + s * kStepRows.
struct Strip {
  int n, c0, x0, x1, y0, y1, in_x0, in_y0, steps;
  bool paired;      ///< its planes are those of 16 channels of two strips, pack by pack
  int in_y1;        ///< past the last row that is both needed and in the map
  uint32_t planes;  ///< their address in shared memory
};

/// Clamping takes a fifth of the filter's instructions, and few maps come near the clamp. So each reader notes whether
/// its row holds a value that could reach it. The notes lie just before the planes: a byte for each row of the last
/// four rows of input tiles.
class ClampNotes {
 public:
  static constexpr int kBytes = 128;  ///< with padding that keeps the planes aligned

  __device__ explicit ClampNotes(const Strip& strip) : address_(strip.planes - kBytes) {}

  /// The larger of `peak` and the magnitudes in a tile.
  __device__ static __half2 raised(__half2 peak, Tile t) { return __hmax2(peak, __habs2(halves(t))); }

  /// The whole warp calls it, with the peak of what each lane put into that row.
  __device__ void note(const FilterTaps& taps, int step, int row, __half2 peak) const {
    const int high = __any_sync(kAllLanes, static_cast<int>(__hgt(__hmax(peak.x, peak.y), taps.harmless)));
    // With this store in C++, nvcc 13.0 never finishes.
    if (lane_index() == 0) asm volatile("st.shared.u8 [%0], %1;" : : "r"(of(step) + row), "r"(high) : "memory");
  }

  __device__ bool must_clamp(int step) const {
    const auto notes = [&](int of_step) { return *static_cast<uint64_t*>(__cvta_shared_to_generic(of(of_step))); };
    return (notes(step) | notes(step + 1)) != 0;
  }

 private:
  __device__ uint32_t of(unsigned step) const { return address_ + step % 4 * kTeamWarps; }

  uint32_t address_;
};

template <typename Shape>
__device__ Strip strip_of_block(const FilterParams& p, const void* shared) {
  // The groups of two strips follow each other in the grid, so that blocks that share a line of memory run together.
  const int groups_of_two = 2 * p.groups - (p.pairs ? 1 : 0);
  const int place = static_cast<int>(blockIdx.x) % groups_of_two;
  const int second = place < p.groups ? 0 : 1;
  Strip s{};
  s.n = static_cast<int>(blockIdx.z);
  s.paired = p.pairs && place == p.groups - 1;
  s.c0 = (place - second * p.groups) * kStripChannels;
  s.x0 = (static_cast<int>(blockIdx.x) / groups_of_two * 2 + second) * p.strip_w;
  s.x1 = min(s.x0 + (s.paired ? 2 : 1) * p.strip_w, p.out_w);
  s.y0 = static_cast<int>(blockIdx.y) * p.band_h;
  s.y1 = min(s.y0 + p.band_h, p.out_h);
  s.in_x0 = Shape::first_input(2 * s.x0, p.left);
  s.in_y0 = Shape::first_input(2 * s.y0, p.top);
  s.in_y1 = max(0, min(Shape::first_input(2 * (s.y1 - 1) + kDownTaps - 1, p.top) + kTapsPerPhase, p.in_h));
  s.steps = (s.y1 - s.y0 + kRunIn - 1) / Shape::kStepRows + 1;
  s.planes = shared_address(shared) + ClampNotes::kBytes;
  return s;
}

}  // namespace gan::ops::cuda::nhwc
