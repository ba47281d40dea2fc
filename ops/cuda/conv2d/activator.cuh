// What StyleGAN2's two Outputs of kernel.cuh share.
#pragma once

#include "ops/cuda/common/styled.cuh"
#include "ops/cuda/conv2d/strip_walk.cuh"

namespace gan::ops::cuda::conv2d {

template <typename Pass>
struct StyledParams : ConvParams {
  Pass pass;
};

/// The activation of a lane's 8 channels in one group.
class Activator {
 public:
  __device__ void read(const StyledProblem& s, int n, int channel) {
    for (int i = 0; i < 8; ++i) {
      scales_[i] = s.gain * entry(s.demodulation, n, channel + i, 1);
      biases_[i] = s.gain * s.bias[channel + i];
      styles_[i] = entry(s.style, n, channel + i, 1);
    }
  }

  /// Turns a pixel's sums into StyledActivation's v.
  __device__ void apply(const StyledProblem& s, float noise, float (&values)[8]) const {
#pragma unroll
    for (int i = 0; i < 8; ++i) values[i] = activate(fmaf(values[i], scales_[i], fmaf(noise, s.gain, biases_[i])), s);
  }

  __device__ void store_styled(const float (&values)[8], __half* to) const {
    float styled[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) styled[i] = values[i] * styles_[i];
    store_pack(styled, to);
  }

 private:
  float scales_[8] = {}, biases_[8] = {}, styles_[8] = {};
};

/// A lane's place in a float32 plane that may be absent. The next row's values load while its products run.
class Ahead {
 public:
  __device__ Ahead(const float* plane, int64_t index) : at_(plane != nullptr ? plane + index : nullptr) {}

  /// Starts a load if it is wanted. Nothing else may write `value`, or that would wait for the loads before it.
  __device__ void fetch(int offset, bool wanted, float& value) const {
    if (wanted && at_ != nullptr) value = __ldg(at_ + offset);
  }

 private:
  const float* at_;
};

}  // namespace gan::ops::cuda::conv2d
