// The kernels behind blur_styled_act and styled_act. Each enqueues its work on `stream`, on the current device.
// Maps are float16 or float32, dense and channels-last, start on a multiple of 16 bytes and have whole packs of 16
// bytes in a pixel, and fewer than 2^31 elements in a sample.
#pragma once

#include <cuda_runtime_api.h>

#include "ops/detail/problems.h"

namespace gan::ops::cuda {

constexpr int kBlurTaps = 4;
constexpr int64_t kMostStyledChannels = 1024;

/// A vector for each sample; null for none.
struct SampleRows {
  const float* data = nullptr;
  int64_t stride = 0;
};

/// What both kernels are given. The activation is a leaky ReLU with a slope from 0 to 1, and the gain is not negative.
struct StyledProblem {
  detail::Scalar scalar;
  detail::Map x, y;  ///< y's data is null if it is not wanted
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

cudaError_t blur_styled_act(const BlurStyledProblem& problem, cudaStream_t stream);
cudaError_t styled_act(const StyledRgbProblem& problem, cudaStream_t stream);

}  // namespace gan::ops::cuda
