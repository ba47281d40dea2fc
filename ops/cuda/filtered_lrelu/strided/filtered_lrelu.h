// The strided filtered_lrelu kernel: see kernel.cuh. Each function returns nullopt, and launches nothing, for a problem
// that it does not take.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "ops/detail/problems.h"

namespace gan::ops::cuda::strided {

/// Filters a float16 map on the tensor cores.
std::optional<cudaError_t> filter_halves(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

/// Filters a bfloat16 or float32 map, computing in float32.
std::optional<cudaError_t> filter_floats(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda::strided
