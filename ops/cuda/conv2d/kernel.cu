// Computes  a 3x3 convolution of channels-last float16 with few channels, summed in float32, on sm_90a.
// Tiling    A block keeps the weights of 32 or 64 output channels in shared memory. Each warp walks down a strip 16
//           pixels wide, through a ring of input rows of its own, so there is no barrier after the start. An input row
//           is multiplied once by all three rows of the kernel, side by side: that finishes one output row, continues
//           the next and begins a third, and it makes the product wide enough for wgmma's full rate.
// Traffic   One write, and one read with a halo of 2 in 16 that the L2 cache serves. Memory-bound up to 64 channels in
//           and 32 out, and bound by the tensor cores beyond.
#include "ops/cuda/common/elements.cuh"
#include "ops/cuda/conv2d/strip_walk.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace conv2d {
namespace {

template <typename Shape>
__global__ void __launch_bounds__(32 * kWarps, Shape::kBlocksPerSm)
    thin_conv3x3_kernel([[maybe_unused]] const __grid_constant__ ConvParams p) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(kTileBytes) uint4 conv_shared[];
  const uint32_t weights = tensor_core::shared_address(conv_shared);
  const int first_channel = static_cast<int>(blockIdx.x) * Shape::kOutGroups * kGroupChannels;
  stage_weights<Shape>(p, first_channel, weights);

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

/// Whether the kernel has its wgmma body on this device. The code that runs may be PTX for another card, so this asks
/// the kernel: the build compiles sm_90 only as sm_90a.
bool has_warpgroup_code() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, thin_conv3x3_kernel<ConvShape<32, 1>>) == cudaSuccess &&
         attributes.binaryVersion == 90 && attributes.numRegs > kProductColumns / 2;
}

}  // namespace
}  // namespace conv2d

bool takes_thin_conv3x3(const detail::Conv3x3Problem& problem) {
  const Map& x = problem.x;
  const Map& y = problem.y;
  // Rows are counted, and stepped over, in 32 bits.
  const bool small_enough = y.n * y.h * ceil_div(y.w, conv2d::kStripPixels) < INT32_MAX && y.w < (1 << 20);
  return problem.scalar == Scalar::kHalf && y.c > 0 && conv2d::launch_for(x.c, y.c) != nullptr && aligned16(x.data) &&
         aligned16(problem.weight) && small_enough && conv2d::has_warpgroup_code();
}

cudaError_t thin_conv3x3(const detail::Conv3x3Problem& problem, cudaStream_t stream) {
  const Map& x = problem.x;
  const Map& y = problem.y;
  const conv2d::ConvParams p{.x = static_cast<const __half*>(x.data),
                             .weight = static_cast<const __half*>(problem.weight),
                             .y = static_cast<__half*>(y.data),
                             .batch = static_cast<int>(x.n),
                             .in_h = static_cast<int>(x.h),
                             .in_w = static_cast<int>(x.w),
                             .out_h = static_cast<int>(y.h),
                             .out_w = static_cast<int>(y.w),
                             .out_channels = static_cast<int>(y.c),
                             .padding = problem.padding};
  return conv2d::launch_for(x.c, y.c)(p, stream);
}

}  // namespace gan::ops::cuda
