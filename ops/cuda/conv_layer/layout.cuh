// What the four roles of fused_conv agree on: the tiles, their order, and shared memory.
#pragma once

#include "ops/cuda/common/ring.cuh"
#include "ops/detail/layer_problems.h"

namespace gan::ops::cuda::conv_layer {

constexpr int kGroupThreads = 4 * 32;  ///< of a warpgroup
constexpr int kMultiplierWarps = 8, kLoaderWarps = 4, kStorerWarps = 3;
constexpr int kThreads = 32 * (kMultiplierWarps + kLoaderWarps + kStorerWarps + 1);  // the 1 loads the weights

/// The registers of a multiplier's thread: up to 128 sums, and 32 more as a tuning choice. The other roles share what
/// that leaves of the multiprocessor's 64 Ki.
constexpr int kMultiplierRegisters = 128 + 32;
constexpr int kOtherRegisters =
    (65536 - 32 * kMultiplierWarps * kMultiplierRegisters) / (kThreads - 32 * kMultiplierWarps);

constexpr int kPack = 8;                        ///< the channels in 16 bytes
constexpr int kSlice = detail::kPackedOutputs;  ///< the output channels of a product
constexpr int kChunk = detail::kPackedInputs;   ///< the input channels of a patch
constexpr int kStripColumns = 8;                ///< wgmma steps through an operand 8 pixels at a time
constexpr int kPixelBytes = 2 * kChunk;
/// wgmma's swizzle of 64-byte rows repeats after this: it XORs bits 7 and 8 of an address into bits 4 and 5.
constexpr int kSwizzleBytes = 8 * kPixelBytes;
constexpr int kWeightOperandBytes = kSlice * 16 * 2;

struct Params {
  const __half *x, *packed;
  __half* y;
  int height, width;  ///< of x, which is what tiles are cut from
  int in_channels, out_channels, biased_channels;
  int batch, splits;
  int chunks, slices;  ///< `chunks` are those of one split
  int tiles_deep, tiles_across, tiles_down, tiles;
  int64_t row_bytes, step_bytes;  ///< the strides in y to a tile's next row, and to its next column but one
  detail::Prologue prologue;
  detail::Epilogue epilogue;
};

/// A tile has two halves, each a strip of kTileRows by 8 pixels in 64 channels. They lie side by side, or if kIsDeep
/// they are the same pixels in other channels. kTapCount is 3, or 2 for the four phases of a doubled map.
template <int kTileRows, bool kIsDeep, int kTapCount>
struct Shape {
  static constexpr int kRows = kTileRows, kTaps = kTapCount;
  static constexpr bool kDeep = kIsDeep;
  static constexpr int kScale = kTaps == 2 ? 2 : 1, kPhases = kScale * kScale;
  static constexpr int kSlices = kDeep ? 2 : 1, kColumns = 2 * kStripColumns / kSlices;

  // A patch is its pixels row by row, so that a tap is only another start address.
  static constexpr int kPatchColumns = kColumns + 2, kPatchPixels = (kRows + 2) * kPatchColumns;
  static constexpr int kPatchBytes = ceil_div(kPatchPixels * kPixelBytes, kSwizzleBytes) * kSwizzleBytes;
  /// The depths of the rings, here and in kWeightSlots, are tuning choices that sm_90's 227 KiB of shared memory bound.
  static constexpr int kPatchSlots = kRows == 32 && !kDeep ? 3 : 4;
  /// A loader's fence also waits for the next patch, which takes longer than a small tile's products.
  static constexpr bool kMultipliersFence = kRows < 32;

  // A slot of weights is one row of taps for one chunk.
  static constexpr int kTapRowBytes = kTaps * kChunk / 16 * kWeightOperandBytes;
  static constexpr int kWeightBytes = kSlices * kTapRowBytes;
  static constexpr int kWeightSlots = kRows < 32 && !kDeep ? 8 : kRows < 32 || kTaps == 2 ? 4 : 3;

  static constexpr int kHalfBytes = kRows * kStripColumns * kSlice * 2;

  static constexpr int kPatchesAt = 2 * kHalfBytes;
  static constexpr int kWeightsAt = kPatchesAt + kPatchSlots * kPatchBytes;
  static constexpr int kBarriersAt = kWeightsAt + kWeightSlots * kWeightBytes;
  static constexpr int kSharedBytes = kBarriersAt + 16 * (kPatchSlots + kWeightSlots + 1);
  static_assert(kSharedBytes <= 227 * 1024);
};

/// Where the tile with a given index lies. Tiles that read the same pixels are neighbours in the order, so that they
/// meet in the L2 cache.
template <typename S>
struct TilePlace {
  __device__ TilePlace(const Params& p, unsigned index) {
    last = index + gridDim.x >= static_cast<unsigned>(p.tiles);
    const auto take = [&](unsigned count) {
      const unsigned digit = index % count;
      index /= count;
      return static_cast<int>(digit);
    };
    phase = take(S::kPhases);
    slice = take(p.tiles_deep) * S::kSlices;
    split = take(p.splits);
    const int across = take(p.tiles_across);
    const int down = take(p.tiles_down);
    sample = static_cast<int>(index);
    left = across * S::kColumns;
    top = down * S::kRows;
    part = ((sample * p.tiles_down + down) * p.tiles_across + across) * S::kPhases + phase;
  }

  int phase, slice, split, left, top, sample;
  int part;   ///< which partial sum of the moments it writes, counted through the batch
  bool last;  ///< whether it is this block's last tile
};

template <typename S, typename Work>
__device__ void for_each_tile(const Params& p, const Work& work) {
  for (unsigned index = blockIdx.x; index < static_cast<unsigned>(p.tiles); index += gridDim.x) {
    work(TilePlace<S>(p, index));
  }
}

template <typename S>
struct Shared {
  __device__ explicit Shared(char* start)
      : bytes(start),
        address(shared_address(start)),
        patches(address + S::kBarriersAt),
        weights(address + S::kBarriersAt + 16 * S::kPatchSlots),
        results(address + S::kBarriersAt + 16 * (S::kPatchSlots + S::kWeightSlots)) {}

  /// Where a pack of results lies. The XOR spreads a row's pixels over the banks.
  __device__ static int result_at(int half, int row, int column, int pack) {
    return half * S::kHalfBytes + (row * kStripColumns + column) * kSlice * 2 + (pack ^ column) * 16;
  }

  char* bytes;
  uint32_t address;
  Ring<S::kPatchSlots> patches;
  Ring<S::kWeightSlots> weights;
  Ring<1> results;
};

}  // namespace gan::ops::cuda::conv_layer
