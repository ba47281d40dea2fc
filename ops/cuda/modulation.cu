// Computes  every layer's styles in one launch, and their normalisation and demodulation in a second.
// Tiling    A warp multiplies one row of one layer's matrix with up to 8 samples.
// Traffic   One read of the matrices for every 8 samples; the samples' vectors stay in the caches.
#include <cfloat>

#include "ops/cuda/common/elements.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::ModulationLayer;

constexpr int kLayersPerLaunch = 32;
constexpr int kBlockWarps = kBlockThreads / 32;

struct Params {
  Map ws;
  ModulationLayer layers[kLayersPerLaunch];
  int first_layer;
  int64_t width;
  float limit;
  float *raw_styles, *styles, *scales;
};

/// A warp's share: row `row` of a layer, for kSamples samples from `first`. Samples past the batch repeat its last.
template <int kSamples>
struct Share {
  __device__ explicit Share(const Params& params)
      : p(params),
        layer(params.layers[blockIdx.z]),
        index(params.first_layer + blockIdx.z),
        row(int64_t{blockIdx.y} * kBlockWarps + threadIdx.x / 32),
        first(int64_t{blockIdx.x} * kSamples) {}

  __device__ int64_t sample(int i) const { return min(first + i, p.ws.n - 1); }
  /// The offset of sample i's row in the tables of styles and scales.
  __device__ int64_t offset(int i) const { return (index * p.ws.n + sample(i)) * p.width; }
  __device__ bool writes(int i) const { return lane_index() == 0 && first + i < p.ws.n; }

  const Params& p;
  const ModulationLayer& layer;
  int64_t index, row, first;
};

template <int kSamples>
__global__ void __launch_bounds__(kBlockThreads) styles_kernel(const __grid_constant__ Params p) {
  const Share<kSamples> share(p);
  if (share.row >= share.layer.in) return;
  const float* const weights = share.layer.weight + share.row * p.ws.w;
  float sums[kSamples] = {};
#pragma unroll 8
  for (int64_t k = lane_index(); k < p.ws.w; k += 32) {
    for (int i = 0; i < kSamples; ++i)
      sums[i] += weights[k] * element<const float>(p.ws, share.sample(i), share.index, 0, k);
  }
#pragma unroll
  for (int i = 0; i < kSamples; ++i) {
    const float style = warp_sum(sums[i]) + share.layer.bias[share.row];
    if (share.writes(i)) p.raw_styles[share.offset(i) + share.row] = style;
  }
}

template <int kSamples>
__global__ void __launch_bounds__(kBlockThreads) scales_kernel(const __grid_constant__ Params p) {
  const Share<kSamples> share(p);
  if (share.row >= p.width) return;
  const ModulationLayer& layer = share.layer;
  const bool has_style = share.row < layer.in;
  const bool has_scale = share.row < layer.out;
  const bool demodulates = has_scale && layer.energy != nullptr;

  float peaks[kSamples] = {};
  float sums[kSamples] = {};
#pragma unroll 8
  for (int64_t k = lane_index(); k < (has_style || has_scale ? layer.in : 0); k += 32) {
    const float energy = demodulates ? layer.energy[share.row * layer.in + k] : 0;
    for (int i = 0; i < kSamples; ++i) {
      const float s = p.raw_styles[share.offset(i) + k];
      peaks[i] = fmaxf(peaks[i], fabsf(s));
      sums[i] += energy * s * s;
    }
  }
#pragma unroll
  for (int i = 0; i < kSamples; ++i) {
    const float peak = fmaxf(across_warp(peaks[i], [](float a, float b) { return fmaxf(a, b); }), FLT_MIN);
    const float sum = warp_sum(sums[i]);
    const float demodulation = isinf(sum) ? nanf("") : peak * rsqrtf(sum);
    const float scale = demodulates ? demodulation : peak;
    if (!share.writes(i)) continue;
    const int64_t at = share.offset(i) + share.row;
    p.styles[at] = has_style ? p.raw_styles[at] / peak : 0;
    const float checked = scale * fmaxf(layer.gain, 1) > p.limit ? nanf("") : scale * layer.gain;
    p.scales[at] = has_scale ? checked : 0;
  }
}

template <int kSamples>
void launch(const Params& p, int layers, cudaStream_t stream) {
  const dim3 grid(ceil_div(p.ws.n, kSamples), ceil_div(p.width, kBlockWarps), layers);
  styles_kernel<kSamples><<<grid, kBlockThreads, 0, stream>>>(p);
  scales_kernel<kSamples><<<grid, kBlockThreads, 0, stream>>>(p);
}

}  // namespace

cudaError_t modulation(const detail::ModulationProblem& problem, cudaStream_t stream) {
  Params p{problem.ws, {}, 0, problem.width, problem.limit, problem.raw_styles, problem.styles, problem.scales};
  for (const auto total = static_cast<int>(problem.layers.size()); p.first_layer < total;
       p.first_layer += kLayersPerLaunch) {
    const int layers = std::min(kLayersPerLaunch, total - p.first_layer);
    std::copy_n(problem.layers.begin() + p.first_layer, layers, p.layers);
    (p.ws.n == 1 ? launch<1> : launch<8>)(p, layers, stream);
  }
  return cudaGetLastError();
}

}  // namespace gan::ops::cuda
