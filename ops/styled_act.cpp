#include "ops/styled_act.h"

#include "ops/autograd/autograd.h"
#include "ops/bias_act.h"
#include "ops/detail/operator.h"
#include "ops/detail/styled_calls.h"
#include "ops/upfirdn2d.h"

namespace gan::ops {
namespace detail {
namespace {

/// Checks the arguments that both operators share. Their result is `crop` pixels smaller than x.
void check_activation(const char* op, const at::Tensor& x, int64_t crop, const StyledActivation& activation,
                      const OptionalTensor& style) {
  check_map(op, x);
  TORCH_CHECK(std::min(x.size(2), x.size(3)) > crop, op, ": x is too small, with shape ", x.sizes());
  check_companion(op, "demodulation", activation.demodulation, x, x.sizes().slice(0, 2), at::kFloat);
  check_companion(op, "bias", activation.bias, x, {x.size(1)}, at::kFloat);
  if (given(activation.noise)) {
    check_companion(op, "noise", *activation.noise, x, {x.size(0), 1, x.size(2) - crop, x.size(3) - crop}, at::kFloat);
  }
  if (given(style)) check_companion(op, "style", *style, x, x.sizes().slice(0, 2), at::kFloat);
  clamp_or_infinity(op, activation.clamp);
}

at::Tensor for_each_pixel(const at::Tensor& rows) { return rows.unsqueeze(2).unsqueeze(3); }

/// StyledActivation's v, for an x in its compute type. With `may_overflow`, x was float16, and an infinity gives NaN.
at::Tensor activated(const at::Tensor& x, const StyledActivation& a, bool may_overflow) {
  at::Tensor v = x.mul(for_each_pixel(a.demodulation));
  if (given(a.noise)) v.add_(*a.noise);
  v = bias_act(v, a.bias.to(x.scalar_type()), {.act = a.act, .gain = a.gain, .clamp = a.clamp});
  return may_overflow ? v.add(x.mul(0)) : v;
}

at::Tensor image_of(const at::Tensor& v, const StyledRgb& rgb) {
  const at::Tensor weights = rgb.weight.mul(rgb.style.unsqueeze(1)).mul(rgb.scale.unsqueeze(2));
  at::Tensor image =
      weights.bmm(v.to(at::kFloat).flatten(2)).unflatten(2, v.sizes().slice(2)).add(along(rgb.bias, 1, 4));
  if (rgb.clamp) image = image.clamp(-*rgb.clamp, *rgb.clamp);
  return given(rgb.base) ? image.add(*rgb.base).contiguous() : image;
}

const Operator kBlurStyledAct("blur_styled_act", std::string("(Tensor x, ") + kBlurStyledSignature,
                              blur_styled_act_by<library_blur_styled_act>,
                              blur_styled_act_by<blur_styled_act_with_gradients>);
const Operator kStyledAct("styled_act", std::string("(Tensor x, ") + kStyledSignature,
                          styled_act_by<library_styled_act>, styled_act_by<styled_act_with_gradients>);

}  // namespace

void check_blur_styled_act(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                           const OptionalTensor& style) {
  constexpr const char* kOp = "blur_styled_act";
  check_activation(kOp, x, 1, activation, style);
  const FilterSize size = check_filter(kOp, "f", f, x);
  TORCH_CHECK(size.height == size.width, kOp, ": f must be square, but has shape ", f.sizes());
}

void check_styled_act(const at::Tensor& x, const StyledActivation& activation, const OptionalTensor& style,
                      const std::optional<StyledRgb>& rgb) {
  constexpr const char* kOp = kStyledActName;
  check_activation(kOp, x, 0, activation, style);
  if (!rgb) return;
  const int64_t colours = rgb->bias.numel();
  TORCH_CHECK(colours >= 1 && colours <= 4, kOp, ": there must be 1 to 4 colours, but are ", colours);
  check_companion(kOp, "rgb's weight", rgb->weight, x, {colours, x.size(1)}, at::kFloat);
  check_companion(kOp, "rgb's style", rgb->style, x, x.sizes().slice(0, 2), at::kFloat);
  check_companion(kOp, "rgb's scale", rgb->scale, x, {x.size(0), colours}, at::kFloat);
  check_companion(kOp, "rgb's bias", rgb->bias, x, {colours}, at::kFloat);
  if (given(rgb->base))
    check_companion(kOp, "base", *rgb->base, x, {x.size(0), colours, x.size(2), x.size(3)}, at::kFloat);
  clamp_or_infinity(kOp, rgb->clamp);
}

at::Tensor blurred(const at::Tensor& x, const at::Tensor& f) {
  const int64_t before = (f.size(0) - 1) / 2;
  const int64_t after = f.size(0) / 2 - 1;
  return upfirdn2d(x, f, {.padding = {before, after, before, after}, .gain = 4});
}

at::Tensor library_blur_styled_act(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                                   const OptionalTensor& style) {
  const at::Tensor v = activated(blurred(x.to(compute_type(x)), f), activation, x.scalar_type() == at::kHalf);
  return (given(style) ? v.mul(for_each_pixel(*style)) : v).to(x.scalar_type());
}

Styled library_styled_act(const at::Tensor& x, const StyledActivation& activation, const OptionalTensor& style,
                          const std::optional<StyledRgb>& rgb) {
  const at::Tensor v = activated(x.to(compute_type(x)), activation, x.scalar_type() == at::kHalf);
  const auto nothing = [&](at::ScalarType type) { return x.new_empty({x.size(0), 0, x.size(2), x.size(3)}, type); };
  return {given(style) ? v.mul(for_each_pixel(*style)).to(x.scalar_type()) : nothing(x.scalar_type()),
          rgb ? image_of(v, *rgb) : nothing(at::kFloat)};
}

}  // namespace detail

at::Tensor blur_styled_act(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                           const std::optional<at::Tensor>& style) {
  const auto& [demodulation, bias, noise, act, gain, clamp] = activation;
  return detail::kBlurStyledAct(x, f, demodulation, bias, noise, act, gain, clamp, style);
}

Styled styled_act(const at::Tensor& x, const StyledActivation& activation, const std::optional<at::Tensor>& style,
                  const std::optional<StyledRgb>& rgb) {
  const auto& [demodulation, bias, noise, act, gain, clamp] = activation;
  const auto [tensors, rgb_clamp, base] = detail::spelled_out(rgb);
  auto [map, image] =
      detail::kStyledAct(x, demodulation, bias, noise, act, gain, clamp, style, tensors, rgb_clamp, base);
  return {std::move(map), std::move(image)};
}

}  // namespace gan::ops
