#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "ops/detail/problems.h"

namespace gan::ops::cuda {

/// Nothing, and no launch, if the problem is not one that it has code for.
std::optional<cudaError_t> upfirdn2d_short(const detail::Upfirdn2dProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda
