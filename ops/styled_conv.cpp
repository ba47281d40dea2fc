#include "ops/styled_conv.h"

#include "ops/detail/conv_arguments.h"
#include "ops/detail/operator.h"
#include "ops/detail/styled_calls.h"
#include "ops/split_conv.h"

namespace gan::ops {
namespace detail {
namespace {

const Operator kUpConvStyledAct("up_conv_styled_act", std::string("(Tensor x, Tensor weight, ") + kBlurStyledSignature,
                                up_conv_styled_act_by<up_conv_styled_act_in_turn>);
const Operator kConvStyledAct("conv_styled_act", std::string("(Tensor x, Tensor weight, ") + kStyledSignature,
                              conv_styled_act_by<conv_styled_act_in_turn>);

}  // namespace

at::Tensor check_styled_convolution(const at::Tensor& x, const at::Tensor& weight, bool transposed) {
  const char* const op = transposed ? "up_conv_styled_act" : "conv_styled_act";
  transposed ? check_transposed_convolution(op, x, weight) : check_convolution(op, x, weight, 1);
  TORCH_CHECK(weight.size(2) == 3, op, ": the kernel must be 3x3, but weight has shape ", weight.sizes());
  const auto side = [&](int axis) { return transposed ? 2 * x.size(axis) + 1 : x.size(axis); };
  return x.new_empty({}).expand({x.size(0), weight.size(transposed ? 1 : 0), side(2), side(3)});
}

at::Tensor up_conv_styled_act_in_turn(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& f,
                                      const StyledActivation& activation, const OptionalTensor& style) {
  return ops::blur_styled_act(split_conv_transpose2d(x, weight), f, activation, style);
}

Styled conv_styled_act_in_turn(const at::Tensor& x, const at::Tensor& weight, const StyledActivation& activation,
                               const OptionalTensor& style, const std::optional<StyledRgb>& rgb) {
  return ops::styled_act(split_conv2d(x, weight, 1), activation, style, rgb);
}

}  // namespace detail

at::Tensor up_conv_styled_act(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& f,
                              const StyledActivation& activation, const std::optional<at::Tensor>& style) {
  const auto& [demodulation, bias, noise, act, gain, clamp] = activation;
  return detail::kUpConvStyledAct(x, weight, f, demodulation, bias, noise, act, gain, clamp, style);
}

Styled conv_styled_act(const at::Tensor& x, const at::Tensor& weight, const StyledActivation& activation,
                       const std::optional<at::Tensor>& style, const std::optional<StyledRgb>& rgb) {
  const auto& [demodulation, bias, noise, act, gain, clamp] = activation;
  const auto [tensors, rgb_clamp, base] = detail::spelled_out(rgb);
  auto [map, image] =
      detail::kConvStyledAct(x, weight, demodulation, bias, noise, act, gain, clamp, style, tensors, rgb_clamp, base);
  return {std::move(map), std::move(image)};
}

}  // namespace gan::ops
