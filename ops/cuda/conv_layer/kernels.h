// The kernels behind ConvLayer and the norms. Each enqueues its work on `stream`, on the current device.
// Maps start on a multiple of 16 bytes, have fewer than 2^31 pixels in a sample, and are not float64.
#pragma once

#include <cuda_runtime_api.h>

#include "ops/detail/layer_problems.h"

namespace gan::ops::cuda {

cudaError_t prologue(const detail::PrologueProblem& problem, cudaStream_t stream);
cudaError_t norm_affine(const detail::NormAffineProblem& problem, cudaStream_t stream);
cudaError_t add_layer_norm(const detail::AddLayerNormProblem& problem, cudaStream_t stream);

/// The number of partial sums in which `epilogue` gives each sample's moments.
int64_t epilogue_parts(const detail::EpilogueProblem& problem);
cudaError_t epilogue(const detail::EpilogueProblem& problem, cudaStream_t stream);

/// Whether this build has code for fused_conv on the current device.
bool has_fused_conv();
/// The best number of splits of the input channels. Splits fill the card on a small map, but `epilogue` must add them.
int fused_conv_splits(const detail::FusedConvProblem& problem);
/// The number of partial sums in which `fused_conv` gives each sample's moments.
int64_t fused_conv_parts(const detail::FusedConvProblem& problem);
/// Each map must have fewer than 2^31 packs of 8 channels.
cudaError_t fused_conv(const detail::FusedConvProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda
