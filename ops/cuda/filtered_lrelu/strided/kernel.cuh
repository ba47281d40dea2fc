// Computes  filtered_lrelu and its gradients for StyleGAN3's factors and filter lengths, at any strides.
// Tiling    A block walks down a band of a narrow strip of 8 planes, and each warp filters one of them. At each step
//           the movers put a few rows in shared memory, having fetched them during the step before, and the filter
//           takes them through all its passes. A gradient walks over x beside its input, to make the slopes again.
// Traffic   One write, and one read of each input with a halo that the L2 cache mostly serves. Bound by the issue of
//           instructions.
#pragma once

#include "ops/cuda/common/bands.cuh"
#include "ops/cuda/filtered_lrelu/strided/movers.cuh"

namespace gan::ops::cuda::strided {

template <typename Filter>
struct PlaneBuffers {
  typename Filter::Up::Buffer input;
  typename Filter::GateUp::Buffer gate;
  typename Filter::Down::Buffer output;
  typename Filter::Scratch scratch;
};

/// The stride between planes in shared memory. The extra 16 bytes start the planes in different banks.
template <typename Filter>
constexpr int kPlaneBytes = ceil_div(sizeof(PlaneBuffers<Filter>), 128) * 128 + 16;

template <typename Filter>
__device__ Strip strip_of_block(const Params& p) {
  // Blocks that share a channels-last map's lines of memory are neighbours.
  const auto groups = static_cast<unsigned>(ceil_div(p.y.n * p.y.c, kPlanes));
  const unsigned parts = p.strips * p.bands;
  const bool planar = is_planar(p.y);
  Strip s{};
  s.first_plane = int64_t{planar ? blockIdx.x / parts : blockIdx.x % groups} * kPlanes;
  s.part = static_cast<int>(planar ? blockIdx.x % parts : blockIdx.x / groups);
  s.x0 = s.part % p.strips * Filter::Down::kWidth;
  s.x1 = min(s.x0 + Filter::Down::kWidth, static_cast<int>(p.y.w));
  s.y0 = s.part / p.strips * p.band_height;
  s.y1 = min(s.y0 + p.band_height, static_cast<int>(p.y.h));
  return s;
}

/// Adds up what the threads wrote of each plane.
template <typename Writer>
__device__ void write_sums(const Params& p, const Strip& strip, const Writer& writer) {
  __shared__ float sums[kPlanes][32];
  sums[writer.plane()][is_planar(p.y) ? lane_index() : threadIdx.x / kPlanes] = writer.sum();
  __syncthreads();
  const float total = warp_sum(sums[warp_index()][lane_index()]);
  const int64_t plane = strip.first_plane + warp_index();
  if (lane_index() == 0 && plane < p.y.n * p.y.c) p.sums[plane * p.strips * p.bands + strip.part] = total;
}

template <typename T, typename Filter>
__global__ void __launch_bounds__(kBlockThreads, Filter::kBlocksPerSm)
    strided_kernel(const __grid_constant__ Params p) {
  using Chain = typename Filter::Chain;
  extern __shared__ uint4 shared[];
  const auto plane = [](int i) -> auto& {
    return *reinterpret_cast<PlaneBuffers<Filter>*>(shared + i * (kPlaneBytes<Filter> / 16));
  };
  const bool planar = is_planar(p.input.map) && is_planar(p.y) && is_planar(p.gate.map);
  const auto synchronise = [planar] { planar ? __syncwarp() : __syncthreads(); };

  const Strip strip = strip_of_block<Filter>(p);
  const Origin in = origin_in<Chain::kUp, Chain::kDown>(p.input, strip);
  const Origin gate = origin_in<Chain::kGated ? Chain::kGateUp : 2, Chain::kDown>(p.gate, strip);
  Reader<T, typename Filter::Up::Buffer> reader(p, p.input, p.in_scale, strip,
                                                in.y + Filter::kLeadRows - Chain::kInRows, in.x);
  Reader<T, typename Filter::GateUp::Buffer> gate_reader(p, p.gate, nullptr, strip, gate.y + Filter::kLeadRows - 8,
                                                         gate.x);
  const auto fill = [&] {
    reader.fill(plane(reader.plane()).input);
    if constexpr (Chain::kGated) gate_reader.fill(plane(gate_reader.plane()).gate);
    synchronise();
  };
  Writer<T, typename Filter::Down::Buffer, Chain::kGated> writer(p, strip);
  auto& mine = plane(warp_index());
  Filter filter(p, in, gate, mine.scratch);

  fill();
  filter.lead_in(mine);
  synchronise();
  for (int y = strip.y0 - kRunIn; y < strip.y1; y += Chain::kOutRows) {
    fill();
    filter.step(mine);
    synchronise();
    writer.drain(plane(writer.plane()).output);
  }
  if (Chain::kGated && p.sums != nullptr) write_sums(p, strip, writer);
}

/// Launches the kernel. Returns nullopt, and launches nothing, if there are too many blocks for a grid.
template <typename T, typename Filter>
std::optional<cudaError_t> launch(Params p, detail::PartialSums* sums, cudaStream_t stream) {
  constexpr int kSharedBytes = kPlanes * kPlaneBytes<Filter>;
  static_assert(kSharedBytes + kBlockThreads * sizeof(float) <= 64 * 1024, "sm_75 has no more");
  constexpr int kStepRows = Filter::Chain::kOutRows;
  int resident = 0;
  const cudaError_t status = resident_blocks(strided_kernel<T, Filter>, kBlockThreads, kSharedBytes, resident);
  if (status != cudaSuccess) return status;

  p.strips = static_cast<int>(ceil_div(p.y.w, Filter::Down::kWidth));
  const int64_t columns = ceil_div(p.y.n * p.y.c, kPlanes) * p.strips;
  p.band_height = choose_band_height(static_cast<int>(p.y.h), kStepRows, kRunIn, columns, resident, INT32_MAX);
  p.bands = static_cast<int>(ceil_div(p.y.h, p.band_height));
  if (columns * p.bands > INT32_MAX) return std::nullopt;
  if (sums != nullptr) p.sums = sums->allocate(p.y.n, int64_t{p.strips} * p.bands);
  strided_kernel<T, Filter><<<grid_of(columns * p.bands), kBlockThreads, kSharedBytes, stream>>>(p);
  return cudaGetLastError();
}

/// Launches the problem if its chain is one of StyleGAN3's or of their gradients'. Filter<Chain, up, down> is the
/// filter for a chain, given which of its two filters are not separable.
template <typename T, template <typename, bool, bool> typename Filter>
std::optional<cudaError_t> launch_any(const detail::FilteredLReluProblem& problem, cudaStream_t stream) {
  const std::optional<Params> p = params_of(problem);
  if (!p) return std::nullopt;
  const bool radial_up = p->input.taps.terms != 1;
  const bool radial_down = p->down.terms != 1;
  std::optional<cudaError_t> status;
  const auto offer = [&](auto chain) {
    using C = decltype(chain);
    if (problem.up != C::kUp || problem.down != C::kDown || problem.gate.up != C::kGateUp) return;
    if (!radial_up && !radial_down) status = launch<T, Filter<C, false, false>>(*p, problem.sums, stream);
    if constexpr (C::kDown == 2) {
      if (!radial_up && radial_down) status = launch<T, Filter<C, false, true>>(*p, problem.sums, stream);
    }
    if constexpr (C::kGated && C::kUp == 2) {
      if (radial_up && !radial_down) status = launch<T, Filter<C, true, false>>(*p, problem.sums, stream);
    }
  };
  offer(Chain<2, 2, 0>{});
  offer(Chain<4, 2, 0>{});
  offer(Chain<2, 2, 2>{});
  offer(Chain<2, 4, 4>{});
  offer(Chain<4, 2, 4>{});
  return status;
}

}  // namespace gan::ops::cuda::strided
