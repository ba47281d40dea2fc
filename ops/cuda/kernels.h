// The CUDA kernels. Each enqueues its work on `stream`, on the current device, and never synchronises.
#pragma once

#include <cuda_runtime_api.h>

#include "ops/detail/problems.h"

namespace gan::ops::cuda {

cudaError_t bias_act(const detail::BiasActProblem& problem, cudaStream_t stream);
cudaError_t upfirdn2d(const detail::Upfirdn2dProblem& problem, cudaStream_t stream);
cudaError_t to_pixels(const detail::ToPixelsProblem& problem, cudaStream_t stream);
cudaError_t fourier_features(const detail::FourierFeaturesProblem& problem, cudaStream_t stream);
cudaError_t modulation(const detail::ModulationProblem& problem, cudaStream_t stream);

/// Runs the first kernel that takes the problem: the NHWC one, the strided one or the generic one.
/// Gives cudaErrorNotSupported, and enqueues nothing, for a `mix` that it cannot fuse.
cudaError_t filtered_lrelu(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

/// Whether thin_conv3x3 has code for this problem on the current device.
bool takes_thin_conv3x3(const detail::Conv3x3Problem& problem);
cudaError_t thin_conv3x3(const detail::Conv3x3Problem& problem, cudaStream_t stream);

enum class Code { kNone, kMachine, kPtx };

/// The kind of code in this build that the current device can run. PTX for the device's own generation counts as
/// machine code.
Code probe();

}  // namespace gan::ops::cuda
