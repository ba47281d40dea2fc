// Offers a filtered_lrelu to each kernel, from the fastest to the most general.
#include "ops/cuda/filtered_lrelu/nhwc/filtered_lrelu.h"

#include "ops/cuda/filtered_lrelu/generic.h"
#include "ops/cuda/kernels.h"
#include "ops/cuda/filtered_lrelu/strided/filtered_lrelu.h"

namespace gan::ops::cuda {

cudaError_t filtered_lrelu(const detail::FilteredLReluProblem& problem, cudaStream_t stream) {
  if (const auto status = tensor_core::filtered_lrelu(problem, stream)) return *status;
  if (problem.mix != nullptr) return cudaErrorNotSupported;
  if (const auto status = walk::filter_halves(problem, stream)) return *status;
  if (const auto status = walk::filter_floats(problem, stream)) return *status;
  return filtered_lrelu_general(problem, stream);
}

}  // namespace gan::ops::cuda
