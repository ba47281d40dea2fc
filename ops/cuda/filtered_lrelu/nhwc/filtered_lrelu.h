#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "ops/detail/problems.h"

namespace gan::ops::cuda::nhwc {

/// Enqueues the problem if it is one of StyleGAN3's shapes, as ops/filtered_lrelu.h lists them; otherwise returns
/// nullopt. GAN_OPS_FILTER=lockstep in the environment forces the synchronous form, which is otherwise only for cards
/// that cannot run the warp-specialised one.
std::optional<cudaError_t> filtered_lrelu(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda::nhwc
