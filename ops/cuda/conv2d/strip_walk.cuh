// The stages of kernel.cu, which says how they fit together.
#pragma once

#include "ops/cuda/common/async_copy.cuh"
#include "ops/cuda/common/wgmma.cuh"

namespace gan::ops::cuda::conv2d {

using tensor_core::kTileBytes;
using tensor_core::Tile;

/// The output channels of one product. Each lane then holds 8 of them, which it stores as 16 bytes.
constexpr int kGroupChannels = 4 * kPer16Bytes<__half>;
/// A product has a group's channels for each of the kernel's three rows, side by side.
constexpr int kProductColumns = 3 * kGroupChannels;
/// The right operand is 96 columns by 16 deep, as 12 pairs of tiles. A tile's row holds 8 depths of one column.
constexpr int kOperandBytes = kProductColumns / 8 * 2 * kTileBytes;
using Sums = float[kProductColumns / 2];

constexpr int kStripPixels = 64 / 4;  ///< a warp's share of the 64 rows of a wgmma
constexpr int kWarps = 2 * 4;         ///< two warpgroups in a block

struct ConvParams {
  const __half *x, *weight;
  __half* y;
  int batch, in_h, in_w, out_h, out_w, out_channels, padding;
};

/// The sizes of a block that takes kIn input channels to kGroups groups of 32 output channels.
template <int kIn, int kGroups>
struct ConvShape {
  static constexpr int kInChannels = kIn, kOutGroups = kGroups;
  static constexpr int kDepths = kIn / 16;
  static constexpr int kPixelPacks = kIn / 8;
  static constexpr int kRowPacks = (kStripPixels + 2) * kPixelPacks;
  static constexpr int kPixelBytes = 2 * kIn + 16;  // the 16 spreads pixels over the banks
  static constexpr int kRowBytes = (kStripPixels + 2) * kPixelBytes;
  /// A tuning choice, bounded by shared memory: narrow rows leave room to fetch further ahead.
  static constexpr int kRingRows = kIn <= 32 ? 5 : 3;
  static constexpr int kWeightBytes = 3 * kDepths * kGroups * kOperandBytes;
  static constexpr int kSharedBytes = kWeightBytes + kWarps * kRingRows * kRowBytes;
  static constexpr int kBlocksPerSm = kIn <= 64 && kGroups == 1 ? 2 : 1;
};

/// Lays the weights out as one operand for each kernel column, 16 input channels and group. An operand's columns are
/// the kernel's rows from the last, and within each the output channels, in an order that leaves a lane 8 adjacent
/// ones.
template <typename Shape>
__device__ void stage_weights(const ConvParams& p, int first_channel, uint32_t to) {
  for (int pack = static_cast<int>(threadIdx.x); pack < Shape::kWeightBytes / 16; pack += 32 * kWarps) {
    const int column = pack % 8;
    const int depth_half = pack / 8 % 2;
    const int tile = pack / 16 % 4;
    const int kernel_row = 2 - pack / 64 % 3;
    const int operand = pack / (kOperandBytes / 16);
    const int group = operand % Shape::kOutGroups;
    const int depth = operand / Shape::kOutGroups % Shape::kDepths;
    const int kernel_column = operand / Shape::kOutGroups / Shape::kDepths;
    const int channel = first_channel + group * kGroupChannels + column / 2 * 8 + tile * 2 + column % 2;
    const int tap = (channel * 3 + kernel_row) * 3 + kernel_column;
    tensor_core::copy_async(to + 16 * pack, p.weight + tap * Shape::kInChannels + 16 * depth + 8 * depth_half, true);
  }
  tensor_core::commit_copies();
  tensor_core::wait_for_copies<0>();
  tensor_core::publish_to_products();
  __syncthreads();
}

/// A warp's walk over output rows [y0, y1) of one strip. A strip past the last sample reads and writes nothing.
template <typename Shape>
class StripWalk {
 public:
  __device__ StripWalk(const ConvParams& p, int strip, int y0, int y1, int first_channel, uint32_t ring)
      : p_(p), ring_(ring), y0_(y0), y1_(y1), in_y_(y0 - p.padding) {
    const auto strips = static_cast<int>(ceil_div(p.out_w, kStripPixels));
    const int n = strip / strips;
    const int x0 = strip % strips * kStripPixels;
    const int in_x0 = x0 - p.padding;
    const int lane = lane_index();
    in_y_end_ = n < p.batch ? min(p.in_h, y1 + 2 - p.padding) : 0;
    first_pack_ = max(0, -in_x0) * Shape::kPixelPacks;
    end_pack_ = (p.in_w - in_x0) * Shape::kPixelPacks;
    pixels_left_ = n < p.batch ? p.out_w - x0 - lane / 4 : 0;
    from_ = p.x + ((int64_t{n} * p.in_h + in_y_) * p.in_w + in_x0) * Shape::kInChannels + 8 * lane;
    to_ = p.y + ((int64_t{n} * p.out_h + y0) * p.out_w + x0 + lane / 4) * p.out_channels + first_channel + lane % 4 * 8;
  }

  __device__ void run(uint32_t weights) {
    for (int slot = 0; slot < Shape::kRingRows - 1; ++slot) fetch_row(slot);
    int slot = 0;
    int free_slot = Shape::kRingRows - 1;
    for (int y = y0_ - 2; y < y1_; ++y) {
      tensor_core::wait_for_copies<Shape::kRingRows - 2>();
      __syncwarp();
      Tile pixels[3 * Shape::kDepths][4];
      load_row(slot, pixels);

      tensor_core::pin(sums_);
      tensor_core::begin_products();
#pragma unroll
      for (int i = 0; i < 3 * Shape::kDepths * Shape::kOutGroups; ++i) {
        tensor_core::multiply_async(sums_[i % Shape::kOutGroups], pixels[i / Shape::kOutGroups],
                                    tensor_core::tiled_operand(weights + i * kOperandBytes));
      }
      tensor_core::commit_products();
      fetch_row(free_slot);
      free_slot = slot;
      slot = slot + 1 < Shape::kRingRows ? slot + 1 : 0;
      tensor_core::wait_for_products<0>();
      tensor_core::pin(sums_);

      if (y >= y0_) store_row();
      advance_sums();
    }
    tensor_core::wait_for_copies<0>();
    __syncwarp();
  }

 private:
  static constexpr int kRowSums = kGroupChannels / 2;

  __device__ void fetch_row(int slot) {
    const bool row_inside = in_y_ >= 0 && in_y_ < in_y_end_;
#pragma unroll
    for (int first = 0; first < Shape::kRowPacks; first += 32) {
      const int pack = first + lane_index();
      if (pack >= Shape::kRowPacks) break;
      tensor_core::copy_async(ring_ + slot * Shape::kRowBytes + 16 * (pack + pack / Shape::kPixelPacks),
                              from_ + 8 * first, row_inside && pack >= first_pack_ && pack < end_pack_);
    }
    tensor_core::commit_copies();
    from_ += p_.in_w * Shape::kInChannels;
    ++in_y_;
  }

  /// Loads a row of the ring as left operands: at each of the kernel's columns, 16 channels at a time.
  __device__ void load_row(int slot, Tile (&pixels)[3 * Shape::kDepths][4]) const {
    const int lane = lane_index();
    const uint32_t from = ring_ + slot * Shape::kRowBytes + lane % 16 * Shape::kPixelBytes + lane / 16 * 16;
#pragma unroll
    for (int i = 0; i < 3 * Shape::kDepths; ++i) {
      tensor_core::load_tiles(from + i / Shape::kDepths * Shape::kPixelBytes + i % Shape::kDepths * 32, pixels[i]);
    }
  }

  __device__ void store_row() {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
#pragma unroll
      for (int group = 0; group < Shape::kOutGroups; ++group) {
        const auto pair = [&](int tile) {
          return tensor_core::bits(
              __floats2half2_rn(sums_[group][4 * tile + 2 * half], sums_[group][4 * tile + 2 * half + 1]));
        };
        auto* const to = reinterpret_cast<uint4*>(to_ + 8 * half * p_.out_channels + group * kGroupChannels);
        if (8 * half < pixels_left_) *to = {pair(0), pair(1), pair(2), pair(3)};
      }
    }
    to_ += p_.out_w * p_.out_channels;
  }

  __device__ void advance_sums() {
    for (Sums& sums : sums_) {
#pragma unroll
      for (int i = 0; i < 3 * kRowSums; ++i) sums[i] = i < 2 * kRowSums ? sums[i + kRowSums] : 0;
    }
  }

  const ConvParams& p_;
  uint32_t ring_;
  int y0_, y1_, in_y_, in_y_end_;
  int first_pack_, end_pack_;  ///< the part of a ring row that lies inside the map
  int pixels_left_;            ///< from this lane's pixel to the end of the row
  const __half* from_;
  __half* to_;
  Sums sums_[Shape::kOutGroups] = {};
};

}  // namespace gan::ops::cuda::conv2d
