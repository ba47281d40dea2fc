// Computes  a float32 sum with a float16 branch, and its layer norm in float16.
// Tiling    A block for each row, and a thread for each column, so that a few hundred tokens fill the card.
// Traffic   12 bytes for each element. It takes one launch where the decomposition takes three.
#include "ops/cuda/common/early_launch.cuh"
#include "ops/cuda/common/elements.cuh"
#include "ops/cuda/conv_layer/kernels.h"

namespace gan::ops::cuda {
namespace {

/// Sums `value` over the block. Every thread gets the result.
__device__ float block_sum(float value, float (&of_warps)[32]) {
  value = warp_sum(value);
  if (lane_index() == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? of_warps[lane_index()] : 0);
}

__global__ void add_layer_norm_kernel(const detail::AddLayerNormProblem p) {
  __shared__ float sums[32], squares[32];
  wait_for_earlier_kernels();
  const bool inside = threadIdx.x < p.columns;
  const int64_t at = blockIdx.x * p.columns + threadIdx.x;
  const float sum = inside ? p.x[at] + __half2float(static_cast<const __half*>(p.branch)[at]) : 0;
  const float weight = inside ? p.weight[threadIdx.x] : 0;
  const float bias = inside ? p.bias[threadIdx.x] : 0;
  const auto columns = static_cast<float>(p.columns);
  const float centred = sum - block_sum(sum, sums) / columns;
  const float variance = block_sum(inside ? centred * centred : 0, squares) / columns;
  if (!inside) return;
  p.sum[at] = sum;
  static_cast<__half*>(p.normed)[at] =
      weight * centred * rsqrtf(variance + static_cast<float>(detail::kLayerNormEps)) + bias;
}

}  // namespace

cudaError_t add_layer_norm(const detail::AddLayerNormProblem& problem, cudaStream_t stream) {
  return launch_early(add_layer_norm_kernel, problem.rows, 32 * ceil_div(problem.columns, 32), 0, stream, problem);
}

}  // namespace gan::ops::cuda
