#pragma once

#include <cuda_runtime_api.h>

#include "ops/detail/problems.h"

namespace gan::ops::cuda {

/// The kernel for whatever the tuned ones do not take.
cudaError_t filtered_lrelu_generic(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda
