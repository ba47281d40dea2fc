#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <string>

namespace gan::ops {

struct BiasActOptions {
  int64_t dim = 1;
  /// linear, relu, lrelu, tanh, sigmoid, elu, selu, softplus or swish
  std::string act = "linear";
  std::optional<double> alpha = std::nullopt;  ///< lrelu's slope; default 0.2
  std::optional<double> gain = std::nullopt;   ///< default sqrt(2) for relu, lrelu and swish, and 1 for the others
  std::optional<double> clamp = std::nullopt;  ///< at least 0; default none
};

/// y = clamp(gain * act(x + b), +-clamp), with b laid along `dim`. Computed in at least float32, rounded once.
/// x: any rank and strides; float16, bfloat16, float32 or float64. b: [x.size(dim)], with x's type and device.
/// Returns a new tensor, with x's strides if x is dense. On CUDA it runs on the current stream and never synchronises.
/// Differentiable to any order in x and b. Throws c10::Error, naming the argument, on a broken contract.
at::Tensor bias_act(const at::Tensor& x, const std::optional<at::Tensor>& b, const BiasActOptions& options = {});

}  // namespace gan::ops
