// The stages of kernel.cuh, which says how they fit together.
#pragma once

#include "ops/cuda/common/async_copy.cuh"
#include "ops/cuda/common/products.cuh"

namespace gan::ops::cuda::conv2d {

/// The output channels of one product. Each lane then holds 8 of them, which it stores as 16 bytes.
constexpr int kGroupChannels = 4 * kPer16Bytes<__half>;
/// A product has a group's channels for each of the kernel's three rows, side by side.
constexpr int kProductColumns = 3 * kGroupChannels;
/// The right operand is 96 columns by 16 deep, as 12 pairs of tiles. A tile's row holds 8 depths of one column.
constexpr int kOperandBytes = kProductColumns / 8 * 2 * kTileBytes;
/// A lane's sums of one group. kRowSums of them lie in each of three rows, from the one that the product finishes.
using Sums = float[kProductColumns / 2];
constexpr int kRowSums = kGroupChannels / 2;

/// Where a row's sums hold channel i of this lane's 8, for the first or the second of its two pixels.
__device__ constexpr int sum_at(int half, int i) { return i / 2 * 4 + 2 * half + i % 2; }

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
};

/// A warp's share: output rows [y0, y1) of a strip. A strip past the last sample reads and writes nothing.
struct Strip {
  __device__ Strip(const ConvParams& p, int index, int y0, int y1, int first_channel)
      : y0(y0), y1(y1), channel(first_channel + lane_index() % 4 * 8) {
    const auto strips = static_cast<int>(ceil_div(p.out_w, kStripPixels));
    real = index / strips < p.batch;
    n = min(index / strips, p.batch - 1);
    x0 = index % strips * kStripPixels;
    x = x0 + lane_index() / 4;
    pixels_left = real ? p.out_w - x : 0;
  }

  bool real;
  int n, x0, y0, y1;
  int x, channel;   ///< the first of this lane's two pixels, which are 8 apart, and of its 8 channels in a group
  int pixels_left;  ///< from x to the end of the row
};

/// The weights and the rows' sums of an ordinary convolution. An Output of the kernel has these members and `take`.
template <typename Shape>
struct Ordinary {
  /// Puts 8 input channels of a tap into shared memory. `row` counts the rows of a product.
  __device__ static void stage(const ConvParams& p, uint32_t to, int channel, int row, int column, int input) {
    copy_async(to, p.weight + ((channel * 3 + 2 - row) * 3 + column) * Shape::kInChannels + input, true);
  }

  __device__ static void advance(Sums& sums) {
#pragma unroll
    for (int i = 0; i < 3 * kRowSums; ++i) sums[i] = i < 2 * kRowSums ? sums[i + kRowSums] : 0;
  }
};

/// Lays the weights out as one operand for each kernel column, 16 input channels and group. An operand's columns are
/// the kernel's three rows, and within each the output channels, in an order that leaves a lane 8 adjacent ones.
template <typename Shape, typename Output>
__device__ void stage_weights(const typename Output::Params& p, int first_channel, uint32_t to) {
#pragma unroll 3
  for (int pack = static_cast<int>(threadIdx.x); pack < Shape::kWeightBytes / 16; pack += 32 * kWarps) {
    const int column = pack % 8;
    const int depth_half = pack / 8 % 2;
    const int tile = pack / 16 % 4;
    const int row = pack / 64 % 3;
    const int operand = pack / (kOperandBytes / 16);
    const int group = operand % Shape::kOutGroups;
    const int depth = operand / Shape::kOutGroups % Shape::kDepths;
    const int kernel_column = operand / Shape::kOutGroups / Shape::kDepths;
    const int channel = first_channel + group * kGroupChannels + column / 2 * 8 + tile * 2 + column % 2;
    Output::stage(p, to + 16 * pack, channel, row, kernel_column, 16 * depth + 8 * depth_half);
  }
  commit_copies();
  wait_for_copies<0>();
  if constexpr (kHasWgmma) publish_to_products();
  __syncthreads();
}

/// A warp's walk down a strip.
template <typename Shape>
class StripWalk {
 public:
  __device__ StripWalk(const ConvParams& p, const Strip& strip, uint32_t ring)
      : p_(p), ring_(ring), y0_(strip.y0), y1_(strip.y1), in_y_(strip.y0 - p.padding) {
    const int in_x0 = strip.x0 - p.padding;
    in_y_end_ = strip.real ? min(p.in_h, strip.y1 + 2 - p.padding) : 0;
    first_pack_ = max(0, -in_x0) * Shape::kPixelPacks;
    end_pack_ = (p.in_w - in_x0) * Shape::kPixelPacks;
    from_ = p.x + ((int64_t{strip.n} * p.in_h + in_y_) * p.in_w + in_x0) * Shape::kInChannels + 8 * lane_index();
  }

  /// After each input row it calls `output.take(sums, complete)`. The first two rows complete nothing.
  template <typename Output>
  __device__ void run(uint32_t weights, Output& output) {
    for (int slot = 0; slot < Shape::kRingRows - 1; ++slot) fetch_row(slot);
    int slot = 0;
    int free_slot = Shape::kRingRows - 1;
    for (int y = y0_ - 2; y < y1_; ++y) {
      wait_for_copies<Shape::kRingRows - 2>();
      __syncwarp();
      Tile pixels[3 * Shape::kDepths][4];
      load_row(slot, pixels);

      pin(sums_);
      Products::begin();
#pragma unroll
      for (int i = 0; i < 3 * Shape::kDepths * Shape::kOutGroups; ++i) {
        Products::multiply<__half, 1>(sums_ + i % Shape::kOutGroups, pixels + i / Shape::kOutGroups,
                                      weights + i * kOperandBytes);
      }
      Products::commit();
      fetch_row(free_slot);
      free_slot = slot;
      slot = slot + 1 < Shape::kRingRows ? slot + 1 : 0;
      Products::wait<0>();
      pin(sums_);

      output.take(sums_, y >= y0_);
      for (Sums& sums : sums_) Output::advance(sums);
    }
    wait_for_copies<0>();
    __syncwarp();
  }

 private:
  __device__ void fetch_row(int slot) {
    const bool row_inside = in_y_ >= 0 && in_y_ < in_y_end_;
#pragma unroll
    for (int first = 0; first < Shape::kRowPacks; first += 32) {
      const int pack = first + lane_index();
      if (pack >= Shape::kRowPacks) break;
      copy_async(ring_ + slot * Shape::kRowBytes + 16 * (pack + pack / Shape::kPixelPacks), from_ + 8 * first,
                 row_inside && pack >= first_pack_ && pack < end_pack_);
    }
    commit_copies();
    from_ += p_.in_w * Shape::kInChannels;
    ++in_y_;
  }

  /// Loads a row of the ring as left operands: at each of the kernel's columns, 16 channels at a time.
  __device__ void load_row(int slot, Tile (&pixels)[3 * Shape::kDepths][4]) const {
    const int lane = lane_index();
    const uint32_t from = ring_ + slot * Shape::kRowBytes + lane % 16 * Shape::kPixelBytes + lane / 16 * 16;
#pragma unroll
    for (int i = 0; i < 3 * Shape::kDepths; ++i) {
      load_tiles(from + i / Shape::kDepths * Shape::kPixelBytes + i % Shape::kDepths * 32, pixels[i]);
    }
  }

  const ConvParams& p_;
  uint32_t ring_;
  int y0_, y1_, in_y_, in_y_end_;
  int first_pack_, end_pack_;  ///< the part of a ring row that lies inside the map
  const __half* from_;
  Sums sums_[Shape::kOutGroups] = {};
};

}  // namespace gan::ops::cuda::conv2d
