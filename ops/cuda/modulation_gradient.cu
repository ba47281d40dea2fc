// Computes  the gradient of ws from those of every layer's styles and scales.
// Tiling    A block takes one layer of one sample, and a thread a column of each of the layer's two matrices.
// Traffic   One read of the matrices for each sample, mostly from the L2 cache. Bound by the latency of those reads.
#include <cfloat>

#include "ops/cuda/common/elements.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::ModulationLayer;

constexpr int kLayersPerLaunch = 32;
constexpr int kThreads = 1024;

struct Params {
  Map ws;
  ModulationLayer layers[kLayersPerLaunch];
  int first_layer;
  int64_t width;
  const float *styles, *scales, *style_gradients, *scale_gradients;
  float *scratch, *ws_gradient;
};

/// The sum over i < count of term(i). Every thread of the block calls it, and gets the result.
template <typename Term>
__device__ float block_sum(int64_t count, const Term& term) {
  __shared__ float warps[kThreads / 32];
  float sum = 0;
  for (int64_t i = threadIdx.x; i < count; i += kThreads) sum += term(i);
  sum = warp_sum(sum);
  __syncthreads();
  if (lane_index() == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  return warp_sum(warps[lane_index()]);
}

/// The product of `vector` with one column of a matrix of [rows, columns].
__device__ float with_column(const float* vector, const float* matrix, int64_t rows, int64_t columns, int64_t column) {
  constexpr int kInFlight = 16;
  float sum = 0;
  for (int64_t first = 0; first < rows; first += kInFlight) {
    float entries[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i)
      entries[i] = first + i < rows ? __ldg(matrix + (first + i) * columns + column) : 0;
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) sum += vector[min(first + i, rows - 1)] * entries[i];
  }
  return sum;
}

__global__ void __launch_bounds__(kThreads) modulation_gradient_kernel(const __grid_constant__ Params p) {
  const ModulationLayer& layer = p.layers[blockIdx.y];
  const int64_t n = blockIdx.x, index = p.first_layer + blockIdx.y;
  const int64_t offset = (index * p.ws.n + n) * p.width;
  const float *const styles = p.styles + offset, *const scales = p.scales + offset;
  const float *const style_gradients = p.style_gradients + offset, *const scale_gradients = p.scale_gradients + offset;
  float *const under_root = p.scratch + 2 * offset, *const gradients = under_root + p.width;

  // The style that was the largest is now 1 or -1, and its row gives the peak again.
  __shared__ int largest;
  if (threadIdx.x == 0) largest = 0;
  __syncthreads();
  for (auto i = static_cast<int>(threadIdx.x); i < layer.in; i += kThreads) {
    if (fabsf(styles[i]) == 1) atomicMax(&largest, i);
  }
  const bool demodulates = layer.energy != nullptr;
  for (int64_t o = threadIdx.x; demodulates && o < layer.out; o += kThreads) {
    const float ratio = scales[o] / layer.gain;
    under_root[o] = -scale_gradients[o] * scales[o] * ratio * ratio;
  }
  __syncthreads();
  const float* const row = layer.weight + largest * p.ws.w;
  const float product =
      block_sum(p.ws.w, [&](int64_t k) { return row[k] * element<const float>(p.ws, n, index, 0, k); });
  const float peak = fmaxf(fabsf(product + layer.bias[largest]), FLT_MIN);

  for (int64_t i = threadIdx.x; i < layer.in; i += kThreads) {
    const float through_scales = demodulates ? with_column(under_root, layer.energy, layer.out, layer.in, i) : 0;
    gradients[i] = (style_gradients[i] + styles[i] * through_scales) / peak;
  }
  const float peak_gradient =
      layer.gain * block_sum(demodulates ? 0 : layer.out, [&](int64_t o) { return scale_gradients[o]; }) -
      block_sum(layer.in, [&](int64_t i) { return gradients[i] * styles[i]; });
  if (threadIdx.x == 0) gradients[largest] += styles[largest] * peak_gradient;
  __syncthreads();
  for (int64_t k = threadIdx.x; k < p.ws.w; k += kThreads) {
    p.ws_gradient[(n * p.ws.c + index) * p.ws.w + k] = with_column(gradients, layer.weight, layer.in, p.ws.w, k);
  }
}

}  // namespace

cudaError_t modulation_gradient(const detail::ModulationGradientProblem& problem, cudaStream_t stream) {
  const detail::ModulationProblem& forward = problem.forward;
  Params p{forward.ws,
           {},
           0,
           forward.width,
           forward.styles,
           forward.scales,
           problem.style_gradients,
           problem.scale_gradients,
           forward.raw_styles,
           problem.ws_gradient};
  for (const auto total = static_cast<int>(forward.layers.size()); p.first_layer < total;
       p.first_layer += kLayersPerLaunch) {
    const int layers = std::min(kLayersPerLaunch, total - p.first_layer);
    std::copy_n(forward.layers.begin() + p.first_layer, layers, p.layers);
    modulation_gradient_kernel<<<dim3(p.ws.n, layers), kThreads, 0, stream>>>(p);
  }
  return cudaGetLastError();
}

}  // namespace gan::ops::cuda
