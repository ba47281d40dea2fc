// The CPU kernels. They use libtorch's thread pool, and AVX-512 or AVX2 where the processor has them.
#pragma once

#include "ops/detail/problems.h"

namespace gan::ops::cpu {

void bias_act(const detail::BiasActProblem& problem);
void upfirdn2d(const detail::Upfirdn2dProblem& problem);
void filtered_lrelu(const detail::FilteredLReluProblem& problem);
void to_pixels(const detail::ToPixelsProblem& problem);

/// A 3x3 convolution in float32, padded by 0 to 2. Trailing channels of x whose weights are all zero are ignored, and a
/// value that is not finite spoils the whole of each 4x4 tile of y that it reaches.
void conv3x3(const detail::Conv3x3Problem& problem);

inline constexpr int64_t kGroupNormChannels = 16;

/// Group norm of a dense, channels-last float32 map with a multiple of kGroupNormChannels channels.
void group_norm(const detail::GroupNormProblem& problem);

/// The instruction set in use: "avx512", "avx2" or "portable". It is the best that the processor has, or a lower one
/// that GAN_OPS_CPU names.
const char* instruction_set();

}  // namespace gan::ops::cpu
