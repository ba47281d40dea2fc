// What the kernels behind blur_styled_act and styled_act are given.
// Maps are float16 or float32, dense and channels-last, start on a multiple of 16 bytes and have whole packs of 16
// bytes in a pixel, and fewer than 2^31 elements in a sample.
#pragma once

#include "ops/detail/problems.h"

namespace gan::ops::detail {

inline constexpr int kBlurTaps = 4;
inline constexpr int64_t kMostStyledChannels = 1024;

/// A vector for each sample; null for none.
struct SampleRows {
  const float* data = nullptr;
  int64_t stride = 0;
};

/// What both kernels are given. The activation is a leaky ReLU with a slope from 0 to 1, and the gain is not negative.
struct StyledProblem {
  Scalar scalar;
  Map x, y;  ///< y's data is null if it is not wanted
  SampleRows demodulation, noise, style;
  const float* bias;
  float slope, gain, clamp;
};

struct BlurStyledProblem {
  StyledProblem styled;
  float taps[kBlurTaps];  ///< correlated along both axes, from one pixel before
};

struct StyledRgbProblem {
  StyledProblem styled;
  int colours = 0;
  const float *weight = nullptr, *bias = nullptr;
  SampleRows style{}, scale{};
  float clamp = 0;
  const float* base = nullptr;  ///< contiguous, as the image is
  float* image = nullptr;
};

/// A 3x3 convolution in float16 and the pass that follows it. The pass's x is the convolution's input.
template <typename Pass>
struct StyledConvProblem {
  Pass pass;
  const void* weight;  ///< [outputs, 3, 3, inputs]
  int64_t outputs;
};

/// The convolution is transposed, with stride 2.
using UpConvStyledProblem = StyledConvProblem<BlurStyledProblem>;
/// The convolution is padded by 1.
using ConvStyledProblem = StyledConvProblem<StyledRgbProblem>;

}  // namespace gan::ops::detail
