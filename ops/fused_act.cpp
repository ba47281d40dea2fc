#include "ops/fused_act.h"

#include <ATen/ops/zeros.h>

#include "ops/bias_act.h"

namespace gan::ops {

at::Tensor fused_leaky_relu(const at::Tensor& x, const std::optional<at::Tensor>& bias, double negative_slope,
                            double scale) {
  return bias_act(x, bias, {.act = "lrelu", .alpha = negative_slope, .gain = scale});
}

FusedLeakyReLUImpl::FusedLeakyReLUImpl(int64_t channels, bool with_bias, double negative_slope, double scale)
    : channels_(channels), with_bias_(with_bias), negative_slope_(negative_slope), scale_(scale) {
  reset();
}

void FusedLeakyReLUImpl::reset() {
  if (with_bias_) bias = register_parameter("bias", at::zeros({channels_}));
}

// NOLINTNEXTLINE(readability-make-member-function-const): torch::nn::Sequential takes no const forward
at::Tensor FusedLeakyReLUImpl::forward(const at::Tensor& x) {
  return fused_leaky_relu(x, with_bias_ ? std::optional(bias.to(x.scalar_type())) : std::nullopt, negative_slope_,
                          scale_);
}

}  // namespace gan::ops
