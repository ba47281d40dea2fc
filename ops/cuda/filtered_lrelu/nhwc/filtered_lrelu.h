#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "ops/detail/problems.h"

namespace gan::ops::cuda::tensor_core {

/// Enqueues the problem if it is one of StyleGAN3's shapes, as ops/filtered_lrelu.h lists them; otherwise gives
/// nothing. GAN_OPS_FILTER=lockstep in the environment forces the form for cards with little shared memory.
std::optional<cudaError_t> filtered_lrelu(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda::tensor_core
