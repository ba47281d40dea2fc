#include "ops/cuda/filtered_lrelu/strided/filtered_lrelu.h"
#include "ops/cuda/filtered_lrelu/strided/half_filter.cuh"
#include "ops/cuda/filtered_lrelu/strided/kernel.cuh"

namespace gan::ops::cuda::strided {

std::optional<cudaError_t> filter_halves(const detail::FilteredLReluProblem& problem, cudaStream_t stream) {
  return problem.scalar == Scalar::kHalf ? launch_any<__half, HalfFilter>(problem, stream) : std::nullopt;
}

}  // namespace gan::ops::cuda::strided
