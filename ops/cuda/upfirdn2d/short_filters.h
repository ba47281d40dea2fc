#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "ops/detail/problems.h"

namespace gan::ops::cuda {

/// Enqueues a kernel for short filters. Returns nullopt, and launches nothing, if none suits the problem.
std::optional<cudaError_t> upfirdn2d_short(const detail::Upfirdn2dProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda
