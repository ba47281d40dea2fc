// Computes  StyleGAN3's filtered_lrelu on channels-last float16, with all four filter passes on the tensor cores,
//           as products with banded matrices: see the diagram in plane_filter.cuh.
// Tiling    A block owns 32 channels of a strip 38 columns wide, and walks down a band of it. Row movers turn the map
//           into one plane a channel in shared memory, and plane filters take each plane through the passes in
//           registers. The warp-specialised form gives each role 8 warps, and needs sm_90 and 129 KiB of shared memory
//           or more. In the synchronous form 8 warps take both roles in turn, in at most 57 KiB. The movers can also
//           do a 1x1 convolution as they read, and ToRGB as they write.
// Traffic   One write, and one read with a halo that the L2 cache mostly serves. Bound by the issue of mma.sync and
//           of the float16 instructions beside it, and then by power.
#include "ops/cuda/filtered_lrelu/nhwc/filtered_lrelu.h"

#include <cstdlib>
#include <string_view>

#include "ops/cuda/common/bands.cuh"
#include "ops/cuda/common/barrier.cuh"
#include "ops/cuda/filtered_lrelu/nhwc/colour_writer.cuh"
#include "ops/cuda/filtered_lrelu/nhwc/mixing_reader.cuh"
#include "ops/cuda/filtered_lrelu/nhwc/plane_filter.cuh"
#include "ops/cuda/filtered_lrelu/nhwc/row_movers.cuh"

// sm_120 has the instructions, but not the shared memory.
#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200
#define GAN_HAS_WARP_SPECIALISED_FORM
#endif

namespace gan::ops::cuda::nhwc {
namespace {

using detail::FilteredLReluProblem;

#ifdef GAN_HAS_WARP_SPECIALISED_FORM
/// The registers that each thread starts with: a multiprocessor's 64 Ki, shared by both teams.
constexpr int kRegisters = 65536 / (2 * kTeamThreads);

/// The roles need different numbers of registers, and sm_90a lets one team hand some to the other.
template <int kCount>
__device__ void keep_registers() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  if constexpr (kCount < kRegisters) {  // NOLINT(bugprone-branch-clone): the instructions differ
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(kCount));
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(kCount));
  }
#endif
}
#endif

template <typename Plane, typename Reader, typename Writer, int kTerms>
__global__ void __launch_bounds__(2 * kTeamThreads, 1)
    warp_specialised_kernel([[maybe_unused]] const __grid_constant__ FilterParams p) {
#ifdef GAN_HAS_WARP_SPECIALISED_FORM
  extern __shared__ uint4 filter_shared[];
  // Each team tells the other when a step is done. It may be two steps ahead, so even and odd steps have a barrier
  // each.
  __shared__ uint64_t barriers[2][2];
  const auto filled = [&](int step) { return Barrier(shared_address(&barriers[0][step & 1])); };
  const auto filtered = [&](int step) { return Barrier(shared_address(&barriers[1][step & 1])); };
  if (const auto step = static_cast<int>(threadIdx.x); step < 2) {
    filled(step).init(kTeamThreads);
    filtered(step).init(kTeamThreads);
  }
  __syncthreads();

  const Strip strip = strip_of_block<Plane>(p, filter_shared);
  const int warp = warp_index();
  if (warp < kTeamWarps) {
    keep_registers<Reader::kRegisters>();
    Reader reader(p, strip, warp);
    reader.fill(1);
    filled(0).arrive();
    Writer writer(p, strip, warp);
    for (int step = 1; step < strip.steps + 2; ++step) {
      if (step >= 2) filtered(step - 2).wait((step - 2) >> 1);
      if (step < strip.steps) reader.fill(step + 1);
      if (step >= 2) writer.drain(step - 2);
      if (step < strip.steps) filled(step).arrive();
    }
  } else {
    keep_registers<2 * kRegisters - Reader::kRegisters>();
    PlaneFilter<Plane, kTerms> filter(p, strip, warp - kTeamWarps);
    for (int step = 0; step < strip.steps; ++step) {
      filled(step).wait(step >> 1);
      filter.run(step);
      filtered(step).arrive();
    }
  }
#endif
}

/// The synchronous form. Where half the registers are enough, two blocks share a multiprocessor and hide each other's
/// barriers.
template <int kUp, int kTerms, template <typename> typename Writer>
__global__ void __launch_bounds__(kTeamThreads, kUp == 2 && kTerms < 3 ? 2 : 1)
    synchronous_kernel(const __grid_constant__ FilterParams p) {
  using Plane = SynchronousPlane<kUp>;
  extern __shared__ uint4 filter_shared[];
  const Strip strip = strip_of_block<Plane>(p, filter_shared);
  RowReader<Plane> reader(p, strip, warp_index());
  Writer<Plane> writer(p, strip, warp_index());
  PlaneFilter<Plane, kTerms> filter(p, strip, warp_index());
  for (int step = 0; step < strip.steps; ++step) {
    reader.fill(step + 1);
    __syncthreads();
    filter.run(step);
    __syncthreads();
    writer.drain(step);
    __syncwarp();  // the next fill overwrites the rows that this warp has just drained, and no others
  }
}

/// A kernel, and what a launch must know of it.
struct Form {
  void (*kernel)(FilterParams);
  int threads, shared_bytes, step_rows;
  int (*strip_width)(int left);
};

template <typename Plane, int kTerms, template <typename> typename Writer, typename Reader = RowReader<Plane>>
Form warp_specialised() {
  return {warp_specialised_kernel<Plane, Reader, Writer<Plane>, kTerms>, 2 * kTeamThreads,
          ClampNotes::kBytes + kStripChannels * Plane::kBytes + Reader::kBytes, Plane::kStepRows, Plane::width};
}

template <int kUp, int kTerms, template <typename> typename Writer>
Form synchronous() {
  using Plane = SynchronousPlane<kUp>;
  return {synchronous_kernel<kUp, kTerms, Writer>, kTeamThreads, ClampNotes::kBytes + kStripChannels * Plane::kBytes,
          Plane::kStepRows, Plane::width};
}

/// Whether a warp-specialised form can run here. The code that runs may be PTX for an older card, so this asks the
/// kernel and not the card: only where it has a body does it have barriers.
bool can_run(const Form& warp_specialised_form) {
  const char* const forced = std::getenv("GAN_OPS_FILTER");
  if (forced != nullptr && std::string_view(forced) == "lockstep") return false;
  cudaFuncAttributes attributes{};
  return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) > warp_specialised_form.shared_bytes &&
         cudaFuncGetAttributes(&attributes, warp_specialised_form.kernel) == cudaSuccess &&
         attributes.sharedSizeBytes > 0;
}

template <int kUp, int kTerms, template <typename> typename Writer = RowWriter>
Form best_form() {
  const Form form = warp_specialised<WarpSpecialisedPlane<kUp>, kTerms, Writer>();
  return can_run(form) ? form : synchronous<kUp, kTerms, Writer>();
}

/// The form that fuses the 1x1 convolution, for StyleGAN3-R's last two layers. In a wider layer, each block of 32
/// channels would read too much.
template <int kDepth, template <typename> typename Writer>
std::optional<Form> mixing_form(const FilteredLReluProblem& problem) {
  using Plane = WarpSpecialisedPlane<2>;
  const Form form = warp_specialised<Plane, 1, Writer, MixingReader<Plane, kDepth>>();
  return problem.x.c == kDepth && aligned16(problem.mix) && can_run(form) ? std::optional(form) : std::nullopt;
}

std::optional<Form> choose_form(const FilteredLReluProblem& problem, int terms) {
  const bool mixes = problem.mix != nullptr, colours = problem.colours.count > 0;
  if ((mixes || colours) && (problem.up != 2 || terms != 1)) return std::nullopt;
  if (colours) return mixes ? mixing_form<64, ColourWriter>(problem) : best_form<2, 1, ColourWriter>();
  if (mixes) return problem.x.c == 64 ? mixing_form<64, RowWriter>(problem) : mixing_form<112, RowWriter>(problem);
  static constexpr Form (*kForms[2][kMostTerms])() = {{best_form<2, 1>, best_form<2, 2>, best_form<2, 3>},
                                                      {best_form<4, 1>, best_form<4, 2>, best_form<4, 3>}};
  return kForms[problem.up / 4][terms - 1]();
}

cudaError_t launch(const Form& form, FilterParams p, int batch, cudaStream_t stream) {
  int resident = 0;
  if (const cudaError_t status = resident_blocks(form.kernel, form.threads, form.shared_bytes, resident)) return status;
  p.strip_w = form.strip_width(p.left);
  p.groups = static_cast<int>(ceil_div(p.out_channels, kStripChannels));
  const int last_channels = p.out_channels - (p.groups - 1) * kStripChannels;
  p.pairs = last_channels <= kStripChannels / 2 && p.mix == nullptr && p.colours.count == 0;
  const auto strips = static_cast<int>(ceil_div(p.out_w, p.strip_w));
  const int columns = p.groups * strips - (p.pairs ? strips / 2 : 0);
  p.band_h = choose_band_height(p.out_h, form.step_rows, kRunIn, int64_t{batch} * columns, resident, kLargestGridSide);
  form.kernel<<<dim3(columns, ceil_div(p.out_h, p.band_h), batch), form.threads, form.shared_bytes, stream>>>(p);
  return cudaGetLastError();
}

/// Whether the kernel takes this map. Rows and columns are counted in 32 bits, and so is the step from one row
/// of tiles to the next.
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
  if (problem.scalar != Scalar::kHalf || problem.gated() || !suits(x) || !suits(y) ||
      std::max(std::abs(problem.left), std::abs(problem.top)) > kLargestPadding) {
    return std::nullopt;
  }
  const std::optional<FilterTaps> taps = filter_taps(problem);
  const std::optional<Form> form = taps ? choose_form(problem, taps->terms) : std::nullopt;
  if (!form) return std::nullopt;

  const auto narrow = [](int64_t value) { return static_cast<int>(value); };
  const FilterParams p{.x = static_cast<const __half*>(x.data),
                       .y = static_cast<__half*>(y.data),
                       .mix = static_cast<const __half*>(problem.mix),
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
                       .groups = 0,
                       .pairs = false,
                       .band_h = 0,
                       .taps = *taps,
                       .colours = problem.colours};
  return launch(*form, p, narrow(x.n), stream);
}

}  // namespace gan::ops::cuda::nhwc
