// The walking filtered_lrelu: see kernel.cuh. Each gives nothing, and launches nothing, for a problem that it does not
// take.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "ops/detail/problems.h"

namespace gan::ops::cuda::walk {

/// float16, on the tensor cores.
std::optional<cudaError_t> filter_halves(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

/// bfloat16 and float32, computed in float32.
std::optional<cudaError_t> filter_floats(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda::walk
