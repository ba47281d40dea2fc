// The first gradient of styled_act is one pass, which makes the activation again from x. The operator
//
//     styled_act_gradient(x, map_gradient, image_gradient, ..., rgb_weights, of_noise) -> (dx, dnoise, sums)
//
// takes ToRGB's weights for each sample, [N,O,C], with its style and scale in them. The sums, [N,2+O,C], are the
// gradients of the demodulation, of the style and of those weights. Without `of_noise`, dnoise has no channels.
#include <ATen/ops/cat.h>
#include <ATen/ops/where.h>

#include "ops/autograd/autograd.h"
#include "ops/autograd/gradient_rule.h"
#include "ops/autograd/pixel_sums.h"
#include "ops/detail/calls.h"
#include "ops/detail/operator.h"
#include "ops/detail/styled_calls.h"

namespace gan::ops::detail {
namespace {

constexpr const char* kStyledGradientName = "styled_act_gradient";

using StyledGradients = std::tuple<at::Tensor, at::Tensor, at::Tensor>;

/// The gradients of the two results, each with what made that result from the activation. A pair may be absent.
struct Upstream {
  OptionalTensor map_gradient, style, image_gradient, rgb_weights;

  int64_t colours() const { return given(rgb_weights) ? rgb_weights->size(1) : 0; }
};

StyledGradients library_styled_gradient(const at::Tensor& x, const StyledActivation& a, const Upstream& upstream,
                                        bool of_noise) {
  const auto pixels = [&](const at::Tensor& map) {
    return map.permute({0, 2, 3, 1}).flatten(1, 2).to(compute_type(x));
  };
  const at::Tensor wide = pixels(x);  // [N,H*W,C], as every map here
  const at::Tensor demodulation = a.demodulation.unsqueeze(1);
  at::Tensor v = wide.mul(demodulation).add_(a.bias);
  if (given(a.noise)) v.add_(pixels(*a.noise));
  at::Tensor slopes = at::where(v.gt(0), a.gain, v.new_full({}, a.gain * slope_of(a.act).value()));
  v.mul_(slopes);
  if (a.clamp) {
    slopes.masked_fill_(v.abs().gt(*a.clamp), 0);
    v.clamp_(-*a.clamp, *a.clamp);
  }

  at::Tensor gradient = wide.new_zeros({});
  Tensors sums{{}, wide.new_zeros({x.size(0), 1, x.size(1)})};
  if (given(upstream.style)) {
    const at::Tensor map_gradient = pixels(*upstream.map_gradient);
    gradient = map_gradient.mul(upstream.style->unsqueeze(1));
    sums[kStyleSum] = map_gradient.mul(v).sum(1, /*keepdim=*/true);
  }
  if (given(upstream.rgb_weights)) {
    const at::Tensor image_gradient = pixels(*upstream.image_gradient);
    gradient = gradient.baddbmm(image_gradient, upstream.rgb_weights->to(wide.scalar_type()));
    sums.push_back(image_gradient.mT().bmm(v));
  }
  slopes.mul_(gradient);
  sums[kDemodulationSum] = slopes.mul(wide).sum(1, /*keepdim=*/true);
  const auto as_map = [&](const at::Tensor& t) { return t.unflatten(1, x.sizes().slice(2)).permute({0, 3, 1, 2}); };
  const at::Tensor noise_gradient = as_map(of_noise ? slopes.sum(2, /*keepdim=*/true) : slopes.slice(2, 0, 0));
  return {as_map(slopes.mul(demodulation)).to(x.scalar_type()), noise_gradient.to(at::kFloat, false, /*copy=*/true),
          at::cat(sums, 1).to(at::kFloat)};
}

/// Has the operator's signature, and calls kRoute with its checked arguments.
template <auto kRoute>
StyledGradients styled_gradient_by(const at::Tensor& x, const OptionalTensor& map_gradient,
                                   const OptionalTensor& image_gradient, const at::Tensor& demodulation,
                                   const at::Tensor& bias, const OptionalTensor& noise, std::string_view act,
                                   double gain, std::optional<double> clamp, const OptionalTensor& style,
                                   const OptionalTensor& rgb_weights, bool of_noise) {
  const StyledActivation activation{demodulation, bias, noise, std::string(act), gain, clamp};
  const Upstream upstream{map_gradient, style, image_gradient, rgb_weights};
  check_styled_act(x, activation, style, std::nullopt);
  TORCH_CHECK(slope_of(activation.act) && gain > 0 && upstream.colours() <= 4, kStyledGradientName,
              ": it takes linear, relu or lrelu with a positive gain, and up to 4 colours");
  TORCH_CHECK(given(map_gradient) == given(style) && given(image_gradient) == given(rgb_weights), kStyledGradientName,
              ": the map's gradient goes with a style, and the image's with weights");
  if (given(style)) check_companion(kStyledGradientName, "map_gradient", *map_gradient, x, x.sizes(), x.scalar_type());
  if (given(rgb_weights)) {
    const int64_t colours = upstream.colours();
    check_companion(kStyledGradientName, "rgb_weights", *rgb_weights, x, {x.size(0), colours, x.size(1)}, at::kFloat);
    check_companion(kStyledGradientName, "image_gradient", *image_gradient, x,
                    {x.size(0), colours, x.size(2), x.size(3)}, at::kFloat);
  }
  return kRoute(x, activation, upstream, of_noise);
}

const Operator kStyledGradient(
    kStyledGradientName,
    "(Tensor x, Tensor? map_gradient, Tensor? image_gradient, Tensor demodulation, Tensor bias, Tensor? noise, str "
    "act, "
    "float gain, float? clamp, Tensor? style, Tensor? rgb_weights, bool of_noise) -> (Tensor, Tensor, Tensor)",
    styled_gradient_by<library_styled_gradient>);

#ifdef GAN_WITH_CUDA
StyledGradients styled_gradient_on_cuda(const at::Tensor& x, const StyledActivation& activation,
                                        const Upstream& upstream, bool of_noise) {
  if (!suits_gradient_kernels(x) || !suits_gradient_kernels(upstream.map_gradient.value_or(x)) ||
      x.size(2) * x.size(3) > INT32_MAX) {
    return library_styled_gradient(x, activation, upstream, of_noise);
  }
  constexpr int64_t kBytesOfAWarp = 32 * 16;
  const int64_t noise_parts = of_noise ? (x.size(1) * x.element_size() + kBytesOfAWarp - 1) / kBytesOfAWarp : 0;
  const int parts = parts_for(x);
  const at::Tensor dx = empty_channels_last(x, x.size(1), x.size(2), x.size(3));
  const at::Tensor noise_gradient = x.new_empty({x.size(0), noise_parts, x.size(2), x.size(3)}, at::kFloat);
  const at::Tensor sums = x.new_empty({x.size(0), parts, kFirstColourSum + upstream.colours(), x.size(1)}, at::kFloat);
  Held held;
  const StyledGradientProblem problem{
      .styled = problem_of(x, dx, activation, upstream.style, held),
      .map_gradient = given(upstream.map_gradient) ? address_of(*upstream.map_gradient) : nullptr,
      .colours = static_cast<int>(upstream.colours()),
      .image_gradient = static_cast<const float*>(held.dense(upstream.image_gradient)),
      .rgb_weights = static_cast<const float*>(held.dense(upstream.rgb_weights)),
      .noise_gradient = of_noise ? noise_gradient.data_ptr<float>() : nullptr,
      .noise_parts = static_cast<int>(noise_parts),
      .sums = {sums.data_ptr<float>(), parts}};
  kLaunch<cuda::styled_act_gradient>(problem, x.device());
  return {dx, noise_parts > 1 ? noise_gradient.sum(1, /*keepdim=*/true) : noise_gradient, sums.sum(1)};
}

TORCH_LIBRARY_IMPL(gan, CUDA, m) { m.impl(kStyledGradientName, &styled_gradient_by<styled_gradient_on_cuda>); }
#endif

enum StyledInput { kStyledX, kDemodulation, kNoise, kStyle, kRgbStyle, kRgbScale, kStyledBias, kRgbWeight, kRgbBias };

/// The arguments of styled_act that are no tensors.
struct StyledSettings {
  std::string act;
  double gain;
  std::optional<double> clamp;
};

template <auto kFunction>
Tensors styled_results(const Tensors& t, const StyledSettings& settings) {
  const auto rgb = t[kRgbWeight].defined()
                       ? std::optional(StyledRgb{t[kRgbWeight], t[kRgbStyle], t[kRgbScale], t[kRgbBias]})
                       : std::nullopt;
  const auto& [act, gain, clamp] = settings;
  auto [map, image] =
      kFunction(t[kStyledX], {t[kDemodulation], t[kStyledBias], if_defined(t[kNoise]), act, gain, clamp},
                if_defined(t[kStyle]), rgb);
  return {std::move(map), std::move(image)};
}

Tensors styled_gradient(const Tensors& t, const Tensors& gradients, const StyledSettings& settings) {
  Upstream upstream;
  if (t[kStyle].defined()) upstream.map_gradient = gradients[0].contiguous(t[kStyledX].suggest_memory_format());
  at::Tensor styled_weights, scale;
  if (t[kRgbWeight].defined()) {
    styled_weights = t[kRgbWeight].mul(t[kRgbStyle].unsqueeze(1));
    scale = t[kRgbScale].unsqueeze(2);
    upstream.image_gradient = gradients[1];
    upstream.rgb_weights = styled_weights.mul(scale);
  }
  const bool of_noise = wants_gradient(t[kNoise]);
  const auto [dx, noise_gradient, sums] =
      kStyledGradient(t[kStyledX], upstream.map_gradient, upstream.image_gradient, t[kDemodulation], t[kStyledBias],
                      if_defined(t[kNoise]), settings.act, settings.gain, settings.clamp, if_defined(t[kStyle]),
                      upstream.rgb_weights, of_noise);
  Tensors results{
      dx, sums.select(1, kDemodulationSum), of_noise ? noise_gradient : at::Tensor(), sums.select(1, kStyleSum), {},
      {}};
  const at::Tensor of_weights = sums.slice(1, kFirstColourSum);
  if (wants_gradient(t[kRgbStyle])) results[kRgbStyle] = of_weights.mul(scale).mul(t[kRgbWeight]).sum(1);
  if (wants_gradient(t[kRgbScale])) results[kRgbScale] = of_weights.mul(styled_weights).sum(2);
  return results;
}

bool activation_needs_gradient(const at::Tensor& x, const StyledActivation& a, const OptionalTensor& style) {
  return needs_gradient({x, a.demodulation, a.bias, a.noise, style});
}

}  // namespace

at::Tensor blur_styled_act_with_gradients(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                                          const OptionalTensor& style) {
  if (!activation_needs_gradient(x, activation, style)) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return blur_styled_act(x, f, activation, style);
  }
  if (!given(style)) return library_blur_styled_act(x, f, activation, style);
  return styled_act(blurred(x, f), activation, style, std::nullopt).map;
}

Styled styled_act_with_gradients(const at::Tensor& x, const StyledActivation& activation, const OptionalTensor& style,
                                 const std::optional<StyledRgb>& rgb) {
  const auto [rgb_tensors, rgb_clamp, base] = spelled_out(rgb);
  if (!activation_needs_gradient(x, activation, style) && !needs_gradient({rgb_tensors, base})) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return styled_act(x, activation, style, rgb);
  }
  const StyledSettings settings{activation.act, activation.gain, activation.clamp};
  const bool has_rule = slope_of(settings.act) && settings.gain > 0;
  const GradientRule rule{
      .variables = has_rule ? size_t{kStyledBias} : 0,
      .run = [=](const Tensors& t) { return styled_results<styled_act>(t, settings); },
      .in_steps = [=](const Tensors& t) { return styled_results<library_styled_act>(t, settings); },
      .gradient = [=](const Tensors& t, const Tensors& d) { return styled_gradient(t, d, settings); }};
  const StyledRgb colours = rgb.value_or(StyledRgb());
  const Tensors results =
      differentiate({x, activation.demodulation, activation.noise.value_or(at::Tensor()), style.value_or(at::Tensor()),
                     colours.style, colours.scale, activation.bias, colours.weight, colours.bias},
                    rule);
  // The image has few channels, so its clamp and its base are left to autograd.
  at::Tensor image = rgb_clamp ? results[1].clamp(-*rgb_clamp, *rgb_clamp) : results[1];
  return {results[0], given(base) ? image.add(*base) : image};
}

}  // namespace gan::ops::detail
