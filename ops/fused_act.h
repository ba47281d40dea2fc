// bias_act under the names that StyleGAN2's PyTorch ports use.
#pragma once

#include <torch/nn/cloneable.h>
#include <torch/nn/pimpl.h>

#include <numbers>
#include <optional>

namespace gan::ops {

/// scale * lrelu(x + bias, negative_slope), with the bias along dimension 1. The rest is as for bias_act.
at::Tensor fused_leaky_relu(const at::Tensor& x, const std::optional<at::Tensor>& bias = std::nullopt,
                            double negative_slope = 0.2, double scale = std::numbers::sqrt2);

/// fused_leaky_relu with a parameter `bias` that starts at zero, and is used in x's type.
class FusedLeakyReLUImpl : public torch::nn::Cloneable<FusedLeakyReLUImpl> {
 public:
  explicit FusedLeakyReLUImpl(int64_t channels, bool with_bias = true, double negative_slope = 0.2,
                              double scale = std::numbers::sqrt2);

  void reset() final;
  at::Tensor forward(const at::Tensor& x);

  at::Tensor bias;  ///< undefined without `with_bias`

 private:
  int64_t channels_;
  bool with_bias_;
  double negative_slope_, scale_;
};

TORCH_MODULE(FusedLeakyReLU);

}  // namespace gan::ops
