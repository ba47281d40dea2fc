// What the roles of tiled_conv agree on: the tiles, the order of channels, and shared memory.
#pragma once

#include "ops/cuda/common/products.cuh"
#include "ops/cuda/common/ring.cuh"

namespace gan::ops::cuda::tiled_conv {

constexpr int kMultiplierWarps = 8, kLoaderWarps = 4;
constexpr int kThreads = 32 * (kMultiplierWarps + kLoaderWarps);
constexpr int kTileUnits = 16 * kMultiplierWarps;
/// A chunk is this much of each pixel: 32 channels of float16, or 16 of float32. Either way it makes two parts that are
/// 16 deep, which are its two halves, or the high and the low bfloat16 of each value.
constexpr int kChunkBytes = 64, kChunkPacks = kChunkBytes / 16;

// A kernel's form says, along one axis, which input a tap reads and to which phase of the output it adds.

template <int kSide>
struct Plain {
  static constexpr int kTaps = kSide, kHalo = kSide - 1, kStride = 1;
  __device__ static constexpr int input(int tap) { return tap; }
  __device__ static constexpr int phase(int /*tap*/) { return 0; }
};

/// y[2i] = w[0] x[i] + w[2] x[i - 1], and y[2i + 1] = w[1] x[i].
struct Transposed {
  static constexpr int kTaps = 3, kHalo = 1, kStride = 2;
  __device__ static constexpr int input(int tap) { return 1 - tap / 2; }
  __device__ static constexpr int phase(int tap) { return tap % 2; }
};

/// A 3x3 convolution with the inputs and the epilogue of TiledConvProblem::DenseLayer.
struct Dense : Plain<3> {};

/// A tile is kTileUnits units by kChannels output channels, and a unit is one column of a band of kBandRows rows.
template <typename T, typename KernelForm, int kChannels, int kBandRows, bool kForWgmma>
struct Shape {
  using Element = T;
  using Form = KernelForm;
  static constexpr int kWidth = kChannels, kRows = kBandRows;
  static constexpr bool kWgmma = kForWgmma, kSplit = std::is_same_v<T, float>, kDense = std::is_same_v<Form, Dense>;
  static constexpr int kPhases = Form::kStride * Form::kStride;

  // A patch is one chunk of the pixels that a tile reads, row by row.
  static constexpr int kPatchRows = kRows + Form::kHalo, kPatchColumns = kTileUnits + Form::kHalo;
  static constexpr int kPatchRowBytes = kPatchColumns * kChunkBytes, kPatchBytes = kPatchRows * kPatchRowBytes;
  // A slot of weights is one column of taps for one chunk: an operand for each row of the kernel and each part.
  static constexpr int kOperandBytes = kWidth * 16 * 2, kWeightBytes = Form::kTaps * 2 * kOperandBytes;

  // The two rings reach about equally far ahead, as far as shared memory allows.
  static constexpr int kMostSlots = 8;
  static constexpr int kRoom = shared_limit(kWgmma) - 2 * 16 * kMostSlots;
  static constexpr int kPatchSlots = std::clamp(kRoom / (kPatchBytes + Form::kTaps * kWeightBytes), 2, kMostSlots);
  static constexpr int kWeightSlots = std::min((kRoom - kPatchSlots * kPatchBytes) / kWeightBytes, kMostSlots);
  static_assert(kWeightSlots >= 2);

  static constexpr int kPatchesAt = kWeightSlots * kWeightBytes;
  static constexpr int kBarriersAt = kPatchesAt + kPatchSlots * kPatchBytes;
  static constexpr int kSharedBytes = kBarriersAt + 16 * (kPatchSlots + kWeightSlots);
};

/// Some of the input channels.
struct Source {
  const char* data;
  int pixel_stride, pixel_bytes;
};

struct Params {
  Source x, grown;  ///< only a dense layer has `grown`
  const char* packed;
  void* y;
  int in_h, in_w, out_h, out_w, out_channels, y_stride, padding;
  int batch, bands, columns;  ///< `columns` includes the halo
  int chunks, slices, tiles;
  const __half *bias, *mask;
  float slope, gain;
  bool residual;
};

/// Units are counted along each band, through a sample's bands and through the batch. So a tile is full whatever the
/// map's width is, and a tap to the right is only a later unit. The units of a band's halo give nothing.
struct Unit {
  __device__ Unit(const Params& p, unsigned index)
      : column(static_cast<int>(index % p.columns)),
        band(static_cast<int>(index / p.columns % p.bands)),
        sample(static_cast<int>(index / p.columns / p.bands)) {}

  int column, band, sample;
};

/// Calls `work(first_unit, slice)` for this block's tiles. Tiles that read the same pixels are neighbours in the order,
/// so that they meet in the L2 cache.
template <typename Work>
__device__ void for_each_tile(const Params& p, const Work& work) {
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(p.tiles); tile += gridDim.x) {
    work(tile / p.slices * kTileUnits, static_cast<int>(tile % p.slices));
  }
}

/// Where a pack lies in a row of a patch. The XOR spreads any 8 adjacent pixels over the banks.
__device__ inline int pack_at(int column, int pack) {
  return column * kChunkBytes + (pack ^ column / 2 % kChunkPacks) * 16;
}

/// A product gives a lane two of every 8 columns. The weights are ordered so that a run of such groups gives it
/// adjacent channels, up to 16 bytes of them. This is the length of the run that a group is in.
template <typename T>
__host__ __device__ constexpr int run_of(int group, int width) {
  int run = kPer16Bytes<T> / 2;
  while (group >= width / 8 / run * run) run /= 2;
  return run;
}

/// The channel of a slice that a column of its products makes.
template <typename T>
__device__ int channel_of(int column, int width) {
  const int group = column / 8;
  const int run = run_of<T>(group, width);
  return group / run * run * 8 + column % 8 / 2 * 2 * run + group % run * 2 + column % 2;
}

/// Two float32 values as the bfloat16 nearest to each, or as the bfloat16 nearest to what those leave over.
__device__ inline Tile split(float first, float second, bool low) {
  const auto high = same_bits<Tile>(__floats2bfloat162_rn(first, second));
  if (!low) return high;
  return same_bits<Tile>(
      __floats2bfloat162_rn(first - __uint_as_float(high << 16), second - __uint_as_float(high & 0xffff0000)));
}

template <typename S>
struct Shared {
  __device__ explicit Shared(uint32_t start)
      : address(start), patches(start + S::kBarriersAt), weights(start + S::kBarriersAt + 16 * S::kPatchSlots) {}

  __device__ uint32_t patch() const { return address + S::kPatchesAt + patches.slot() * S::kPatchBytes; }
  __device__ uint32_t taps() const { return address + weights.slot() * S::kWeightBytes; }

  uint32_t address;
  Ring<S::kPatchSlots> patches;
  Ring<S::kWeightSlots> weights;
};

}  // namespace gan::ops::cuda::tiled_conv
