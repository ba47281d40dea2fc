// Computes  a 3x3 convolution of channels-last float16 with few channels, summed in float32, on sm_90a.
// Tiling    A block keeps the weights of 32 or 64 output channels in shared memory. Each warp walks down a strip 16
//           pixels wide, through a ring of input rows of its own, so there is no barrier after the start. An input row
//           is multiplied once by all three rows of the kernel, side by side: that finishes one output row, continues
//           the next and begins a third, and it makes the product wide enough for wgmma's full rate.
// Traffic   One write, and one read with a halo of 2 in 16 that the L2 cache serves. Memory-bound up to 64 channels in
//           and 32 out, and bound by the tensor cores beyond.
#include "ops/cuda/common.cuh"
#include "ops/cuda/kernels.h"
#include "ops/cuda/tensor_core/warpgroup.cuh"

namespace gan::ops::cuda {
namespace tensor_core {

constexpr int kStripPixels = 16;
constexpr int kGroupChannels = kProductColumns / 3;
constexpr int kWarps = 8;
[[maybe_unused]] constexpr int kGroupWarps = 4;

struct ConvParams {
  const __half *x, *weight;
  __half* y;
  int batch, in_h, in_w, out_h, out_w, out_channels, padding;
};

/// kIn input channels, and kGroups groups of 32 output channels in a block.
template <int kIn, int kGroups>
struct ConvShape {
  static constexpr int kInChannels = kIn, kOutGroups = kGroups;
  static constexpr int kDepths = kIn / 16;
  static constexpr int kPixelPacks = kIn / 8;
  static constexpr int kRowPacks = (kStripPixels + 2) * kPixelPacks;
  static constexpr int kPixelBytes = 2 * kIn + 16;  // the 16 spreads pixels over the banks
  static constexpr int kRowBytes = (kStripPixels + 2) * kPixelBytes;
  static constexpr int kRingRows = kIn <= 32 ? 5 : 3;
  static constexpr int kWeightBytes = 3 * kDepths * kGroups * kOperandBytes;
  static constexpr int kSharedBytes = kWeightBytes + kWarps * kRingRows * kRowBytes;
  static constexpr int kBlocksPerSm = kIn <= 64 && kGroups == 1 ? 2 : 1;
};

namespace {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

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
    copy_async(to + 16 * pack, p.weight + tap * Shape::kInChannels + 16 * depth + 8 * depth_half, true);
  }
  commit_copies();
  wait_for_copies<0>();
  publish_to_products();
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
      wait_for_copies<Shape::kRingRows - 2>();
      __syncwarp();
      Tile pixels[3 * Shape::kDepths][4];
      load_row(slot, pixels);

      for (Sums& sums : sums_) pin(sums);
      begin_products();
#pragma unroll
      for (int i = 0; i < 3 * Shape::kDepths * Shape::kOutGroups; ++i) {
        multiply_async(sums_[i % Shape::kOutGroups], pixels[i / Shape::kOutGroups], weights + i * kOperandBytes);
      }
      commit_products();
      fetch_row(free_slot);
      free_slot = slot;
      slot = slot + 1 < Shape::kRingRows ? slot + 1 : 0;
      wait_for_products();
      for (Sums& sums : sums_) pin(sums);

      if (y >= y0_) store_row();
      advance_sums();
    }
    wait_for_copies<0>();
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
      copy_async(ring_ + slot * Shape::kRowBytes + 16 * (pack + pack / Shape::kPixelPacks), from_ + 8 * first,
                 row_inside && pack >= first_pack_ && pack < end_pack_);
    }
    commit_copies();
    from_ += p_.in_w * Shape::kInChannels;
    ++in_y_;
  }

  /// The row as left operands: at each of the kernel's columns, 16 channels at a time.
  __device__ void load_row(int slot, Tile (&pixels)[3 * Shape::kDepths][4]) const {
    const int lane = lane_index();
    const uint32_t from = ring_ + slot * Shape::kRowBytes + lane % 16 * Shape::kPixelBytes + lane / 16 * 16;
#pragma unroll
    for (int i = 0; i < 3 * Shape::kDepths; ++i) {
      load_tiles(from + i / Shape::kDepths * Shape::kPixelBytes + i % Shape::kDepths * 32, pixels[i]);
    }
  }

  __device__ void store_row() {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
#pragma unroll
      for (int group = 0; group < Shape::kOutGroups; ++group) {
        const auto pair = [&](int tile) {
          return bits(__floats2half2_rn(sums_[group][4 * tile + 2 * half], sums_[group][4 * tile + 2 * half + 1]));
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

/// Four strips side by side are a warpgroup's. Their rows, counted through the whole batch, are shared out evenly.
__device__ int64_t warpgroup_rows(const ConvParams& p) {
  return ceil_div(p.batch * ceil_div(p.out_w, kStripPixels), kGroupWarps) * p.out_h;
}

#endif

template <typename Shape>
__global__ void __launch_bounds__(32 * kWarps, Shape::kBlocksPerSm)
    thin_conv3x3_kernel([[maybe_unused]] const __grid_constant__ ConvParams p) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(kTileBytes) uint4 conv_shared[];
  const uint32_t weights = shared_address(conv_shared);
  const int first_channel = static_cast<int>(blockIdx.x) * Shape::kOutGroups * kGroupChannels;
  stage_weights<Shape>(p, first_channel, weights);

  const int warp = warp_index();
  const uint32_t ring = weights + Shape::kWeightBytes + warp * Shape::kRingRows * Shape::kRowBytes;
  const int64_t warpgroups = int64_t{gridDim.y} * kWarps / kGroupWarps;
  const int64_t warpgroup = (int64_t{blockIdx.y} * kWarps + warp) / kGroupWarps;
  const auto end = static_cast<int>(warpgroup_rows(p) * (warpgroup + 1) / warpgroups);
  for (auto row = static_cast<int>(warpgroup_rows(p) * warpgroup / warpgroups); row < end;) {
    const int y0 = row % p.out_h;
    const int y1 = min(p.out_h, y0 + end - row);
    StripWalk<Shape>(p, row / p.out_h * kGroupWarps + warp % kGroupWarps, y0, y1, first_channel, ring).run(weights);
    row += y1 - y0;
  }
#endif
}

template <typename Shape>
cudaError_t launch(const ConvParams& p, cudaStream_t stream) {
  int resident = 0;
  if (const cudaError_t status =
          resident_blocks(thin_conv3x3_kernel<Shape>, 32 * kWarps, Shape::kSharedBytes, resident)) {
    return status;
  }
  const int slices = p.out_channels / (Shape::kOutGroups * kGroupChannels);
  const dim3 grid(slices, std::max(1, resident / slices));
  thin_conv3x3_kernel<Shape><<<grid, 32 * kWarps, Shape::kSharedBytes, stream>>>(p);
  return cudaGetLastError();
}

using Launch = cudaError_t (*)(const ConvParams&, cudaStream_t);

Launch launch_for(int64_t in_channels, int64_t out_channels) {
  if (out_channels % kGroupChannels != 0 || out_channels > 128) return nullptr;
  const bool pairs = out_channels % (2 * kGroupChannels) == 0;
  switch (in_channels) {
    case 32:
      return pairs ? launch<ConvShape<32, 2>> : launch<ConvShape<32, 1>>;
    case 64:
      return pairs ? launch<ConvShape<64, 2>> : launch<ConvShape<64, 1>>;
    case 96:
      return pairs ? launch<ConvShape<96, 2>> : launch<ConvShape<96, 1>>;
    case 128:
      return launch<ConvShape<128, 1>>;
    default:
      return nullptr;
  }
}

/// The code that runs may be PTX for another card, so this asks the kernel: the build compiles sm_90 only as sm_90a.
bool has_warpgroup_code() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, thin_conv3x3_kernel<ConvShape<32, 1>>) == cudaSuccess &&
         attributes.binaryVersion == 90 && attributes.numRegs > kProductColumns / 2;
}

}  // namespace
}  // namespace tensor_core

bool takes_thin_conv3x3(const detail::Conv3x3Problem& problem) {
  const Map& x = problem.x;
  const Map& y = problem.y;
  // Rows are counted, and stepped over, in 32 bits.
  const bool small_enough = y.n * y.h * ceil_div(y.w, tensor_core::kStripPixels) < INT32_MAX && y.w < (1 << 20);
  return problem.scalar == Scalar::kHalf && y.c > 0 && tensor_core::launch_for(x.c, y.c) != nullptr &&
         aligned16(x.data) && aligned16(problem.weight) && small_enough && tensor_core::has_warpgroup_code();
}

cudaError_t thin_conv3x3(const detail::Conv3x3Problem& problem, cudaStream_t stream) {
  const Map& x = problem.x;
  const Map& y = problem.y;
  const tensor_core::ConvParams p{.x = static_cast<const __half*>(x.data),
                                  .weight = static_cast<const __half*>(problem.weight),
                                  .y = static_cast<__half*>(y.data),
                                  .batch = static_cast<int>(x.n),
                                  .in_h = static_cast<int>(x.h),
                                  .in_w = static_cast<int>(x.w),
                                  .out_h = static_cast<int>(y.h),
                                  .out_w = static_cast<int>(y.w),
                                  .out_channels = static_cast<int>(y.c),
                                  .padding = problem.padding};
  return tensor_core::launch_for(x.c, y.c)(p, stream);
}

}  // namespace gan::ops::cuda
