// Computes  a whole layer in channels-last float16 on sm_90a: an affine map and SiLU, a border, a 3x3 convolution
//           summed in float32, a bias, a leaky ReLU, a residual, and the moments for the next group norm. A map that
//           is doubled first is never made: its four phases are 2x2 convolutions of the small one, at 4/9 of the work.
// Tiling    A block stays on its multiprocessor and takes tile after tile, with four roles joined by rings in shared
//           memory. A tile's patch is loaded and normalised once for each 32 input channels, and serves all nine taps.
// Traffic   One write, one read of the residual, and one read of x with a halo that the L2 cache serves, as it does the
//           weights. Bound by the tensor cores from 64 channels on.
#include <array>

#include "ops/cuda/common/early_launch.cuh"
#include "ops/cuda/conv_layer/kernels.h"
#include "ops/cuda/conv_layer/loaders.cuh"
#include "ops/cuda/conv_layer/multiplier.cuh"
#include "ops/cuda/conv_layer/storer.cuh"

namespace gan::ops::cuda {
namespace conv_layer {
namespace {

template <typename S>
__global__ void __launch_bounds__(kThreads, 1) fused_conv_kernel([[maybe_unused]] const __grid_constant__ Params p) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(kSwizzleBytes) char patch_shared[];
  if (threadIdx.x == 0) {
    Shared<S> first(patch_shared);
    first.patches.init(kLoaderWarps, kMultiplierWarps);
    first.weights.init(S::kSlices, kMultiplierWarps);
    // Every lane arrives here: racecheck does not count one lane's arrival for the rest of its warp.
    first.results.init(32 * kMultiplierWarps, 32 * kStorerWarps);
    Barrier::publish();
  }
  __syncthreads();
  wait_for_earlier_kernels();

  const Shared<S> shared(patch_shared);
  const int warp = warp_index();
  if (warp < kMultiplierWarps) {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(kMultiplierRegisters));
    Multiplier<S>(p, shared, warp).run();
  } else {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(kOtherRegisters));
    const int storer = warp - kMultiplierWarps - kLoaderWarps;
    if (storer < 0) {
      PatchLoader<S>(p, shared).run();
    } else if (storer < kStorerWarps) {
      store_tiles(p, shared, storer);
    } else if (lane_index() == 0) {
      load_weights(p, shared);
    }
  }
#endif
}

struct Variant {
  void (*kernel)(Params);
  int rows, columns, slices, phases, shared_bytes;
  int cost;  ///< the time for one chunk of a tile on an H200, in units of 30 ns
};

template <typename S>
constexpr Variant variant(int cost) {
  return {fused_conv_kernel<S>, S::kRows, S::kColumns, S::kSlices, S::kPhases, S::kSharedBytes, cost};
}

template <int kTaps>
constexpr std::array kVariants{variant<Shape<32, true, kTaps>>(100), variant<Shape<32, false, kTaps>>(112),
                               variant<Shape<16, true, kTaps>>(55), variant<Shape<16, false, kTaps>>(61),
                               variant<Shape<8, false, kTaps>>(44)};

Params params_for(const detail::FusedConvProblem& problem, const Variant& variant) {
  const auto count = [](int64_t size, int step) { return static_cast<int>(ceil_div(size, step)); };
  const Map& x = problem.x;
  Params p{.x = static_cast<const __half*>(x.data),
           .packed = static_cast<const __half*>(problem.packed),
           .y = static_cast<__half*>(problem.y.data),
           .height = static_cast<int>(x.h),
           .width = static_cast<int>(x.w),
           .in_channels = static_cast<int>(x.c),
           .out_channels = static_cast<int>(problem.y.c),
           .biased_channels = static_cast<int>(problem.channels),
           .batch = static_cast<int>(x.n),
           .splits = problem.splits,
           .chunks = count(x.c, kChunk * problem.splits),
           .slices = count(problem.y.c, kSlice),
           .tiles_deep = count(problem.y.c, kSlice * variant.slices),
           .tiles_across = count(x.w, variant.columns),
           .tiles_down = count(x.h, variant.rows),
           .tiles = 0,
           .row_bytes = 2 * problem.y.c * x.w * variant.phases,
           .step_bytes = 4 * problem.y.c * problem.y.w / x.w,
           .prologue = problem.prologue,
           .epilogue = problem.epilogue};
  p.tiles = p.batch * p.splits * p.tiles_down * p.tiles_across * p.tiles_deep * variant.phases;
  return p;
}

/// The estimated time of the busiest block. Filling and draining the rings take about as long as one more chunk.
int64_t cost_of(const detail::FusedConvProblem& problem, const Variant& variant) {
  const Params p = params_for(problem, variant);
  if (p.slices % variant.slices != 0) return INT64_MAX;
  return (ceil_div(p.tiles, device_attribute(cudaDevAttrMultiProcessorCount)) * p.chunks + 1) * variant.cost;
}

/// Picks the fastest tile shape. Large tiles are the most efficient, but a small map has too few of them.
const Variant& variant_for(const detail::FusedConvProblem& problem) {
  const auto& variants = problem.prologue.doubled ? kVariants<2> : kVariants<3>;
  return *std::min_element(variants.begin(), variants.end(), [&](const Variant& a, const Variant& b) {
    return cost_of(problem, a) < cost_of(problem, b);
  });
}

cudaError_t launch(const detail::FusedConvProblem& problem, const Variant& variant, cudaStream_t stream) {
  if (const cudaError_t status =
          cudaFuncSetAttribute(variant.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, variant.shared_bytes)) {
    return status;
  }
  const Params p = params_for(problem, variant);
  const int blocks = std::min(p.tiles, device_attribute(cudaDevAttrMultiProcessorCount));
  return launch_early(variant.kernel, blocks, kThreads, variant.shared_bytes, stream, p);
}

}  // namespace
}  // namespace conv_layer

// The code that runs may be PTX for another card, in which the kernel has no body, so this asks the kernel.
bool has_fused_conv() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, conv_layer::kVariants<3>[0].kernel) == cudaSuccess &&
         attributes.binaryVersion == 90 && attributes.numRegs * conv_layer::kThreads == 1 << 16;
}

int fused_conv_splits(const detail::FusedConvProblem& problem) {
  constexpr int kMostSplits = 8;
  // In the units of Variant::cost: the launch of the pass that adds the splits, and the elements it moves in one unit.
  constexpr int64_t kLaunchCost = 100, kElementsInACost = 40'000;
  const Map& y = problem.y;
  int best = 1;
  int64_t least = conv_layer::cost_of(problem, conv_layer::variant_for(problem));
  detail::FusedConvProblem split = problem;
  for (split.splits = 2; split.splits <= kMostSplits && problem.x.c % (int64_t{split.splits} * conv_layer::kChunk) == 0;
       split.splits *= 2) {
    const int64_t adding = kLaunchCost + (split.splits + 1) * y.n * y.h * y.w * y.c / kElementsInACost;
    if (const int64_t cost = conv_layer::cost_of(split, conv_layer::variant_for(split)) + adding; cost < least) {
      least = cost;
      best = split.splits;
    }
  }
  return best;
}

int64_t fused_conv_parts(const detail::FusedConvProblem& problem) {
  const conv_layer::Variant& variant = conv_layer::variant_for(problem);
  const conv_layer::Params p = conv_layer::params_for(problem, variant);
  return int64_t{p.tiles_down} * p.tiles_across * variant.phases;
}

cudaError_t fused_conv(const detail::FusedConvProblem& problem, cudaStream_t stream) {
  return conv_layer::launch(problem, conv_layer::variant_for(problem), stream);
}

}  // namespace gan::ops::cuda
