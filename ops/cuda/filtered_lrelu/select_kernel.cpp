// Offers a filtered_lrelu to each kernel, fastest first. The generic kernel takes what the others decline.
#include "ops/cuda/filtered_lrelu/nhwc/filtered_lrelu.h"

#include "ops/cuda/filtered_lrelu/generic.h"
#include "ops/cuda/filtered_lrelu/strided/filtered_lrelu.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {

cudaError_t filtered_lrelu(const detail::FilteredLReluProblem& problem, cudaStream_t stream) {
  if (const auto status = nhwc::filtered_lrelu(problem, stream)) return *status;
  if (problem.mix != nullptr || problem.colours.count > 0) return cudaErrorNotSupported;
  if (const auto status = strided::filter_halves(problem, stream)) return *status;
  if (const auto status = strided::filter_floats(problem, stream)) return *status;
  return filtered_lrelu_generic(problem, stream);
}

}  // namespace gan::ops::cuda
