#include "ops/cuda/filtered_lrelu/strided/filtered_lrelu.h"
#include "ops/cuda/filtered_lrelu/strided/float_filter.cuh"
#include "ops/cuda/filtered_lrelu/strided/kernel.cuh"

namespace gan::ops::cuda::strided {

std::optional<cudaError_t> filter_floats(const detail::FilteredLReluProblem& problem, cudaStream_t stream) {
  if (problem.scalar == Scalar::kBFloat16) return launch_any<__nv_bfloat16, FloatFilter>(problem, stream);
  return problem.scalar == Scalar::kFloat ? launch_any<float, FloatFilter>(problem, stream) : std::nullopt;
}

}  // namespace gan::ops::cuda::strided
