#pragma once

#include <cuda_runtime_api.h>

#include "ops/detail/problems.h"

namespace gan::ops::cuda {

/// Enqueues the generic kernel, which takes any type, strides, factors and filters, but no `mix`.
cudaError_t filtered_lrelu_generic(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda
