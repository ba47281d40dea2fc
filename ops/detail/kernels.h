// The kernels, which work on raw pointers. Each operator's own file gives them to the dispatcher.
#pragma once

#include "ops/detail/gradient_problems.h"
#include "ops/detail/problems.h"
#include "ops/detail/styled_problems.h"

/// The CPU kernels use libtorch's thread pool, and AVX-512 or AVX2 where the processor has them.
namespace gan::ops::cpu {

void bias_act(const detail::BiasActProblem& problem);
void upfirdn2d(const detail::Upfirdn2dProblem& problem);
void filtered_lrelu(const detail::FilteredLReluProblem& problem);
void to_pixels(const detail::ToPixelsProblem& problem);

/// A 3x3 convolution in float32, padded by 0 to 2. Trailing channels of x whose weights are all zero are ignored, and a
/// value that is not finite spoils the whole of each 4x4 tile of y that it reaches.
void conv3x3(const detail::Conv3x3Problem& problem);

/// The product needs a few pixels, and outputs that fill whole vectors or more than one panel.
bool takes_conv1x1(int64_t pixels, int64_t outputs);
void conv1x1(const detail::Conv1x1Problem& problem);

/// The floats in the widest vector. The kernels below take only a multiple of so many channels.
inline constexpr int64_t kVectorChannels = 16;

/// These two take float32.
void blur_styled_act(const detail::BlurStyledProblem& problem);
void styled_act(const detail::StyledRgbProblem& problem);

/// Group norm of a dense, channels-last float32 map.
void group_norm(const detail::GroupNormProblem& problem);

}  // namespace gan::ops::cpu

#if defined(GAN_WITH_CUDA) || defined(__CUDACC__)
#include <cuda_runtime_api.h>

/// A CUDA kernel enqueues its work on `stream`, on the current device, and never synchronises.
namespace gan::ops::cuda {

cudaError_t bias_act(const detail::BiasActProblem& problem, cudaStream_t stream);
cudaError_t upfirdn2d(const detail::Upfirdn2dProblem& problem, cudaStream_t stream);
cudaError_t to_pixels(const detail::ToPixelsProblem& problem, cudaStream_t stream);
cudaError_t fourier_features(const detail::FourierFeaturesProblem& problem, cudaStream_t stream);
cudaError_t blur_styled_act(const detail::BlurStyledProblem& problem, cudaStream_t stream);
cudaError_t styled_act(const detail::StyledRgbProblem& problem, cudaStream_t stream);
cudaError_t modulation(const detail::ModulationProblem& problem, cudaStream_t stream);
cudaError_t seeded_noise(const detail::SeededNoiseProblem& problem, cudaStream_t stream);
cudaError_t unit_distance(const detail::UnitDistanceProblem& problem, cudaStream_t stream);
cudaError_t scale_and_dot(const detail::ScaleAndDotProblem& problem, cudaStream_t stream);
cudaError_t styled_act_gradient(const detail::StyledGradientProblem& problem, cudaStream_t stream);
cudaError_t modulation_gradient(const detail::ModulationGradientProblem& problem, cudaStream_t stream);

/// Runs the first kernel that takes the problem: the NHWC one, the strided one or the generic one.
/// Gives cudaErrorNotSupported, and enqueues nothing, for a `mix` or `colours` that it cannot fuse.
cudaError_t filtered_lrelu(const detail::FilteredLReluProblem& problem, cudaStream_t stream);

/// These three give cudaErrorNotSupported, and enqueue nothing, if they have no code for the problem on this device.
cudaError_t conv3x3(const detail::Conv3x3Problem& problem, cudaStream_t stream);
cudaError_t conv_styled_act(const detail::ConvStyledProblem& problem, cudaStream_t stream);
cudaError_t up_conv_styled_act(const detail::UpConvStyledProblem& problem, cudaStream_t stream);

/// The most convolutions that one call of tiled_convs takes.
inline constexpr int kMostTiledConvs = 5;
/// The bytes of scratch that tiled_convs needs for a problem, or 0 if it has no code for it on the current device.
int64_t tiled_conv_scratch(const detail::TiledConvProblem& problem);
/// Rearranges the weights of all the problems, which have one type, into `scratch`. It then runs them in order.
cudaError_t tiled_convs(const std::vector<detail::TiledConvProblem>& problems, void* scratch, cudaStream_t stream);

}  // namespace gan::ops::cuda

/// Names a CUDA kernel for register_kernels. In a build without CUDA it names none.
#define GAN_CUDA_KERNEL(name) gan::ops::cuda::name
#else
#define GAN_CUDA_KERNEL(name) nullptr
#endif
