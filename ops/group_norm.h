#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

namespace gan::ops {

struct GroupNormOptions {
  int64_t groups = 32;
  double eps = 1e-6;
  bool silu = false;
  std::optional<at::Tensor> input_bias = std::nullopt;  ///< the preceding convolution's bias, to save it a pass
};

/// y = act(weight * (v - mean) / sqrt(variance + eps) + bias), where v = x + input_bias, act is SiLU or nothing, and
/// the mean and the population variance are those of each sample's group of channels. Computed in at least float32.
/// x: [N,C,H,W], any strides and floating type, with C a multiple of `groups`. The others: [C], with x's type and
/// device. Returns a new tensor, channels-last if x is. Throws c10::Error, naming the argument, on a broken contract.
at::Tensor group_norm(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                      const GroupNormOptions& options = {});

}  // namespace gan::ops
