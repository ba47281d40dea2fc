// Computes  StyleGAN3's filtered_lrelu on channels-last float16, with all four filter passes on the tensor cores.
// Tiling    A block owns 32 channels of a strip 38 columns wide, and walks down a band of it. Row movers turn the map
//           into one plane a channel in shared memory, and plane filters take each plane through the passes in
//           registers. The pipelined form gives each role 8 warps, and needs sm_90 and 129 KiB of shared memory.
//           In the lockstep form 8 warps take both roles in turn, in at most 57 KiB.
// Traffic   One write, and one read with a halo that the L2 cache mostly serves. Bound by the issue of mma.sync and
//           of the float16 instructions beside it, and then by power.
#include "ops/cuda/tensor_core/filtered_lrelu.h"

#include <cstdlib>
#include <string_view>

#include "ops/cuda/common.cuh"
#include "ops/cuda/tensor_core/plane_filter.cuh"
#include "ops/cuda/tensor_core/row_mover.cuh"

// sm_120 has the instructions, but not the shared memory.
#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200
#define GAN_HAS_PIPELINED_FORM
#endif

namespace gan::ops::cuda::tensor_core {
namespace {

using detail::FilteredLReluProblem;

#ifdef GAN_HAS_PIPELINED_FORM
/// One team tells the other that a step is done. It may be up to two steps ahead.
class Signal {
 public:
  __device__ void init(int step) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" : : "r"(barrier(step)), "r"(kTeamThreads) : "memory");
  }
  __device__ void post(int step) {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(barrier(step)) : "memory");
  }
  __device__ void wait(int step) {
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
                 :
                 : "r"(barrier(step)), "r"(step >> 1 & 1)
                 : "memory");
  }

 private:
  __device__ uint32_t barrier(int step) const { return shared_address(&barriers_[step & 1]); }
  uint64_t barriers_[2];
};

constexpr int kRegisters = 65536 / (2 * kTeamThreads);
constexpr int kMoverRegisters = 88;

/// Filtering needs more registers than moving, and sm_90a lets one team hand some to the other.
template <int kCount>
__device__ void keep_registers() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  if constexpr (kCount < kRegisters) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(kCount));
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(kCount));
  }
#endif
}
#endif

template <int kUp, int kTerms>
__global__ void __launch_bounds__(2 * kTeamThreads, 1)
    pipelined_kernel([[maybe_unused]] const __grid_constant__ FilterParams p) {
#ifdef GAN_HAS_PIPELINED_FORM
  using Plane = PipelinedPlane<kUp>;
  extern __shared__ uint4 planes[];
  __shared__ Signal filled;
  __shared__ Signal filtered;
  if (threadIdx.x < 2) {
    filled.init(static_cast<int>(threadIdx.x));
    filtered.init(static_cast<int>(threadIdx.x));
  }
  __syncthreads();

  const Strip strip = strip_of_block<Plane>(p, planes);
  const int warp = warp_index();
  if (warp < kTeamWarps) {
    keep_registers<kMoverRegisters>();
    RowMover<Plane> mover(p, strip, warp);
    for (int step = 0; step < strip.steps + 2; ++step) {
      if (step >= 2) filtered.wait(step - 2);
      if (step < strip.steps) mover.fill(step + 1);
      if (step >= 2) mover.drain(step - 2);
      if (step < strip.steps) filled.post(step);
    }
  } else {
    keep_registers<2 * kRegisters - kMoverRegisters>();
    PlaneFilter<Plane, kTerms> filter(p, strip, warp - kTeamWarps);
    for (int step = 0; step < strip.steps; ++step) {
      filled.wait(step);
      filter.run(step);
      filtered.post(step);
    }
  }
#endif
}

/// Two blocks hide each other's barriers, where half the registers are enough.
template <int kUp, int kTerms>
__global__ void __launch_bounds__(kTeamThreads, kUp == 2 && kTerms < 3 ? 2 : 1)
    lockstep_kernel(const __grid_constant__ FilterParams p) {
  using Plane = LockstepPlane<kUp>;
  extern __shared__ uint4 planes[];
  const Strip strip = strip_of_block<Plane>(p, planes);
  RowMover<Plane> mover(p, strip, warp_index());
  PlaneFilter<Plane, kTerms> filter(p, strip, warp_index());
  for (int step = 0; step < strip.steps; ++step) {
    mover.fill(step + 1);
    __syncthreads();
    filter.run(step);
    __syncthreads();
    mover.drain(step);
    __syncwarp();  // the next fill overwrites the rows that this warp has just drained, and no others
  }
}

/// Short bands fill the card, but each pays for its run-in and for starting a block. Gives the best height.
int choose_band_height(int out_h, int step_rows, int batch, int64_t strips, int resident_blocks) {
  constexpr int kStartInRows = 24;
  const auto tallest = static_cast<int>(ceil_div(out_h + kRunIn, step_rows)) * step_rows - kRunIn;
  int best = tallest;
  int64_t least = INT64_MAX;
  for (int height = tallest; height > 0 && batch * ceil_div(out_h, height) <= kLargestGridSide; height -= step_rows) {
    const int64_t waves = ceil_div(batch * strips * ceil_div(out_h, height), resident_blocks);
    if (const int64_t cost = waves * (height + kRunIn + kStartInRows); cost < least) {
      least = cost;
      best = height;
    }
  }
  return best;
}

template <typename Plane>
cudaError_t launch_form(void (*kernel)(FilterParams), int threads, FilterParams p, int batch, cudaStream_t stream) {
  constexpr int kBytes = kStripChannels * Plane::kBytes;
  int resident = 0;
  if (const cudaError_t status = resident_blocks(kernel, threads, kBytes, resident)) return status;
  p.strip_w = Plane::width(p.left);
  const auto groups = static_cast<unsigned>(ceil_div(p.out_channels, kStripChannels));
  const auto strips = static_cast<unsigned>(ceil_div(p.out_w, p.strip_w));
  p.band_h = choose_band_height(p.out_h, Plane::kStepRows, batch, int64_t{groups} * strips, resident);
  p.bands = static_cast<int>(ceil_div(p.out_h, p.band_h));
  kernel<<<dim3(groups, strips, batch * p.bands), threads, kBytes, stream>>>(p);
  return cudaGetLastError();
}

/// The code that runs may be PTX for an older card, so this asks the kernel and not the card: only where it has a body
/// does it have barriers.
bool can_pipeline(void (*kernel)(FilterParams), int bytes) {
  const char* const forced = std::getenv("GAN_OPS_FILTER");
  if (forced != nullptr && std::string_view(forced) == "lockstep") return false;
  cudaFuncAttributes attributes{};
  return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) > bytes &&
         cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess && attributes.sharedSizeBytes > 0;
}

template <int kUp, int kTerms>
cudaError_t launch(const FilterParams& p, int batch, cudaStream_t stream) {
  if (can_pipeline(pipelined_kernel<kUp, kTerms>, kStripChannels * PipelinedPlane<kUp>::kBytes)) {
    return launch_form<PipelinedPlane<kUp>>(pipelined_kernel<kUp, kTerms>, 2 * kTeamThreads, p, batch, stream);
  }
  return launch_form<LockstepPlane<kUp>>(lockstep_kernel<kUp, kTerms>, kTeamThreads, p, batch, stream);
}

/// Rows and columns are counted in 32 bits, and so is the step from one row of tiles to the next.
bool suits(const Map& m) {
  constexpr int64_t kLargestSide = 1 << 20;
  return is_dense_channels_last(m) && aligned16(m.data) && m.c % 8 == 0 && m.n <= kLargestGridSide &&
         std::max(m.h, m.w) < kLargestSide && 16 * m.w * m.c < INT32_MAX;
}

}  // namespace

std::optional<cudaError_t> filtered_lrelu(const FilteredLReluProblem& problem, cudaStream_t stream) {
  constexpr int64_t kLargestPadding = 1 << 24;
  const Map& x = problem.x;
  const Map& y = problem.y;
  if (problem.scalar != Scalar::kHalf || !suits(x) || !suits(y) ||
      std::max(std::abs(problem.left), std::abs(problem.top)) > kLargestPadding) {
    return std::nullopt;
  }
  const std::optional<FilterTaps> taps = filter_taps(problem);
  if (!taps) return std::nullopt;

  const auto narrow = [](int64_t value) { return static_cast<int>(value); };
  const FilterParams p{.x = static_cast<const __half*>(x.data),
                       .y = static_cast<__half*>(y.data),
                       .bias = static_cast<const __half*>(problem.bias),
                       .in_scale = problem.in_scale,
                       .out_scale = problem.out_scale,
                       .in_scale_stride = problem.in_scale_stride,
                       .out_scale_stride = problem.out_scale_stride,
                       .channels = narrow(problem.channels),
                       .in_channels = narrow(x.c),
                       .out_channels = narrow(y.c),
                       .in_h = narrow(x.h),
                       .in_w = narrow(x.w),
                       .out_h = narrow(y.h),
                       .out_w = narrow(y.w),
                       .left = narrow(problem.left),
                       .top = narrow(problem.top),
                       .strip_w = 0,
                       .band_h = 0,
                       .bands = 0,
                       .taps = *taps};
  static constexpr decltype(&launch<2, 1>) kLaunches[2][kMostTerms] = {{launch<2, 1>, launch<2, 2>, launch<2, 3>},
                                                                       {launch<4, 1>, launch<4, 2>, launch<4, 3>}};
  return kLaunches[problem.up / 4][taps->terms - 1](p, narrow(x.n), stream);
}

}  // namespace gan::ops::cuda::tensor_core
