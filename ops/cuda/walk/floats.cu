#include "ops/cuda/walk/filtered_lrelu.h"
#include "ops/cuda/walk/float_filter.cuh"
#include "ops/cuda/walk/kernel.cuh"

namespace gan::ops::cuda::walk {

std::optional<cudaError_t> filter_floats(const detail::FilteredLReluProblem& problem, cudaStream_t stream) {
  const bool single = problem.scalar == Scalar::kFloat;
  const std::optional<Params> p = single || problem.scalar == Scalar::kBFloat16 ? params_of(problem) : std::nullopt;
  if (!p) return std::nullopt;
  return with_chain(problem, [&](auto chain) {
    using Filter = FloatFilter<decltype(chain)>;
    return single ? launch<float, Filter>(*p, problem.sums, stream)
                  : launch<__nv_bfloat16, Filter>(*p, problem.sums, stream);
  });
}

}  // namespace gan::ops::cuda::walk
