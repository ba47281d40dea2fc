// Computes  a 3x3 convolution of channels-last float16 with few channels, summed in float32. An Output takes each
//           finished row: plain.cu's stores it, and styled.cu's take it through StyleGAN2's passes.
// Tiling    A block keeps the weights of 32 or 64 output channels in shared memory. Each warp walks down a strip 16
//           pixels wide, through a ring of input rows of its own, so there is no barrier after the start. An input row
//           is multiplied once by all three rows of the kernel, side by side: that finishes one output row, continues
//           the next and begins a third, and it makes the product wide enough for wgmma's full rate.
// Traffic   One write, and one read with a halo of 2 in 16 that the L2 cache serves. Memory-bound up to 64 channels in
//           and 32 out, and bound by the tensor cores beyond.
#pragma once

#include "ops/cuda/common/early_launch.cuh"
#include "ops/cuda/conv2d/strip_walk.cuh"

namespace gan::ops::cuda::conv2d {

/// Without wgmma the kernel has a body only where the Output wants one, and only if it fits on every such card.
template <typename Shape, typename Output>
__global__ void __launch_bounds__(32 * kWarps, Output::kBlocksPerSm)
    conv3x3_kernel([[maybe_unused]] const __grid_constant__ typename Output::Params p) {
#if __CUDA_ARCH__ >= 800
  if constexpr (kHasWgmma || (Output::kWithoutWgmma && Shape::kSharedBytes <= shared_limit(false))) {
    extern __shared__ __align__(kTileBytes) uint4 conv_shared[];
    const uint32_t weights = shared_address(conv_shared);
    const int first_channel = static_cast<int>(blockIdx.x) * Shape::kOutGroups * kGroupChannels;
    wait_for_earlier_kernels();
    stage_weights<Shape, Output>(p, first_channel, weights);

    const int warp = warp_index();
    const uint32_t ring = weights + Shape::kWeightBytes + warp * Shape::kRingRows * Shape::kRowBytes;
    // Four strips side by side are a warpgroup's. Their rows, counted through the whole batch, are shared out evenly.
    constexpr int kGroupWarps = 4;
    const int64_t rows = ceil_div(p.batch * ceil_div(p.out_w, kStripPixels), kGroupWarps) * p.out_h;
    const int64_t warpgroups = int64_t{gridDim.y} * kWarps / kGroupWarps;
    const int64_t warpgroup = (int64_t{blockIdx.y} * kWarps + warp) / kGroupWarps;
    const auto end = static_cast<int>(rows * (warpgroup + 1) / warpgroups);
    for (auto row = static_cast<int>(rows * warpgroup / warpgroups); row < end;) {
      const int y0 = row % p.out_h;
      const Strip strip(p, row / p.out_h * kGroupWarps + warp % kGroupWarps, y0, min(p.out_h, y0 + end - row),
                        first_channel);
      Output output(p, strip);
      StripWalk<Shape>(p, strip, ring).run(weights, output);
      row += strip.y1 - y0;
    }
  }
#endif
}

/// Whether the kernel takes these maps. Rows are counted, and stepped over, in 32 bits.
inline bool suits(const ConvParams& p) {
  return aligned16(p.x) && aligned16(p.weight) && p.out_w < 1 << 20 &&
         int64_t{p.batch} * p.out_h * ceil_div(p.out_w, kStripPixels) < INT32_MAX;
}

/// Gives cudaErrorNotSupported, and enqueues nothing, if the kernel does not take the maps or has no body here.
template <template <typename> typename Output, int kIn, int kGroups, typename Params>
cudaError_t launch(const Params& p, cudaStream_t stream) {
  using Shape = ConvShape<kIn, kGroups>;
  const auto kernel = conv3x3_kernel<Shape, Output<Shape>>;
  if (!suits(p) || !has_body(kernel)) return cudaErrorNotSupported;
  int resident = 0;
  if (const cudaError_t status = resident_blocks(kernel, 32 * kWarps, Shape::kSharedBytes, resident)) return status;
  const int slices = p.out_channels / (kGroups * kGroupChannels);
  return launch_early(kernel, dim3(slices, std::max(1, resident / slices)), 32 * kWarps, Shape::kSharedBytes, stream,
                      p);
}

/// The parameters for making `channels` at each pixel of x that is padded so.
inline ConvParams params_for(const Map& x, const void* weight, void* y, int64_t channels, int padding) {
  return {.x = static_cast<const __half*>(x.data),
          .weight = static_cast<const __half*>(weight),
          .y = static_cast<__half*>(y),
          .batch = static_cast<int>(x.n),
          .in_h = static_cast<int>(x.h),
          .in_w = static_cast<int>(x.w),
          .out_h = static_cast<int>(x.h + 2 * padding - 2),
          .out_w = static_cast<int>(x.w + 2 * padding - 2),
          .out_channels = static_cast<int>(channels),
          .padding = padding};
}

}  // namespace gan::ops::cuda::conv2d
