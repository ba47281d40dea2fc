#include "ops/cuda/walk/filtered_lrelu.h"
#include "ops/cuda/walk/half_filter.cuh"
#include "ops/cuda/walk/kernel.cuh"

namespace gan::ops::cuda::walk {

std::optional<cudaError_t> filter_halves(const detail::FilteredLReluProblem& problem, cudaStream_t stream) {
  return problem.scalar == Scalar::kHalf ? launch_any<__half, HalfFilter>(problem, stream) : std::nullopt;
}

}  // namespace gan::ops::cuda::walk
