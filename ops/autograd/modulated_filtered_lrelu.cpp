// modulated_filtered_lrelu is a scale, filtered_lrelu and a scale. Its first gradient keeps only x, and makes the two
// maps between those steps again: they would treble the memory of a projection, and cost little beside the filter's
// own gradient.
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/mul.h>
#include <ATen/ops/ones_like.h>

#include "ops/autograd/autograd.h"
#include "ops/autograd/gradient_rule.h"
#include "ops/autograd/pixel_sums.h"
#include "ops/autograd/scale_channels.h"
#include "ops/conv2d.h"
#include "ops/detail/calls.h"
#include "ops/detail/filtered_lrelu_arguments.h"
#include "ops/detail/operator.h"

namespace gan::ops::detail {
namespace {

constexpr const char* kScaleAndDotName = "scale_and_dot";

void check_scale_and_dot(const at::Tensor& x, const at::Tensor& scale, const OptionalTensor& other,
                         int64_t out_channels) {
  check_map(kScaleAndDotName, x);
  const int64_t channels = scale.size(-1);
  check_companion(kScaleAndDotName, "scale", scale, x, {x.size(0), channels}, at::kFloat);
  if (given(other)) {
    check_companion(kScaleAndDotName, "other", *other, x, {x.size(0), other->size(1), x.size(2), x.size(3)},
                    x.scalar_type());
  }
  TORCH_CHECK(
      channels <= std::min(x.size(1), other.value_or(x).size(1)) && (out_channels == 0 || out_channels >= channels),
      kScaleAndDotName, ": every map needs the ", channels, " channels of the scale");
}

/// For the C channels that `scale` has, gives x * scale[n, c], padded with zeros to `out_channels`, and the float32
/// sum over the pixels of x * other. With no `out_channels` or no `other`, that result has no channels.
TensorPair scale_and_dot_decomposition(const at::Tensor& x, const at::Tensor& scale, const OptionalTensor& other,
                                       int64_t out_channels) {
  check_scale_and_dot(x, scale, other, out_channels);
  const auto part = [&](const at::Tensor& map) { return map.narrow(1, 0, scale.size(1)); };
  return {out_channels > 0 ? scale_channels(x, scale, out_channels) : empty_map_like(x, 0, x.size(2), x.size(3)),
          given(other) ? part(x).to(compute_type(x)).mul(part(*other)).sum({2, 3}).to(at::kFloat)
                       : scale.new_empty({x.size(0), 0})};
}

const Operator kScaleAndDot(kScaleAndDotName,
                            "(Tensor x, Tensor scale, Tensor? other, int out_channels) -> (Tensor, Tensor)",
                            scale_and_dot_decomposition);

#ifdef GAN_WITH_CUDA
TensorPair scale_and_dot_on_cuda(const at::Tensor& x, const at::Tensor& scale, const OptionalTensor& other,
                                 int64_t out_channels) {
  check_scale_and_dot(x, scale, other, out_channels);
  const at::Tensor y = empty_channels_last(x, out_channels, x.size(2), x.size(3));
  const int64_t channels = scale.size(1);
  if (channels == 0 || !suits_gradient_kernels(x) || !suits_gradient_kernels(other.value_or(x)) ||
      (out_channels > 0 && !suits_gradient_kernels(y))) {
    return scale_and_dot_decomposition(x, scale, other, out_channels);
  }
  Held held;
  const Held::Rows rows = held.rows(scale);
  const int parts = parts_for(x);
  const at::Tensor dots = scale.new_empty({x.size(0), parts, given(other) ? channels : 0});
  const ScaleAndDotProblem problem{.scalar = scalar_of(kScaleAndDotName, x),
                                   .x = map_of(x),
                                   .other = given(other) ? map_of(*other) : Map{},
                                   .y = out_channels > 0 ? map_of(y) : Map{},
                                   .channels = static_cast<int>(channels),
                                   .scale = {rows.data, rows.stride},
                                   .dots = {given(other) ? dots.data_ptr<float>() : nullptr, parts}};
  kLaunch<cuda::scale_and_dot>(problem, x.device());
  return {y, dots.sum(1)};
}

TORCH_LIBRARY_IMPL(gan, CUDA, m) { m.impl(kScaleAndDotName, &scale_and_dot_on_cuda); }
#endif

enum ModulatedInput { kModulatedX, kInScale, kOutScale, kModulatedBias };

Tensors modulated_gradient(const Tensors& inputs, const at::Tensor& given_dy, FilteredLReluOptions options) {
  const at::Tensor &x = inputs[kModulatedX], &in_scale = inputs[kInScale], &out_scale = inputs[kOutScale];
  const at::Tensor dy = given_dy.contiguous(x.suggest_memory_format());
  const int64_t channels = in_scale.size(1);
  // The filter's gradient runs on whole packs of channels where both maps have them.
  const int64_t width = std::min({(channels + 7) / 8 * 8, x.size(1), dy.size(1)});

  at::Tensor out_scale_gradient;
  if (wants_gradient(out_scale)) {
    const at::Tensor unscaled = modulated_filtered_lrelu(x, in_scale, at::ones_like(out_scale), width, options);
    out_scale_gradient = std::get<1>(kScaleAndDot(dy, out_scale, unscaled, 0));
  }
  // The filter works on each channel apart, so out_scale can be applied after its transpose.
  if (given(options.b) && width > channels) options.b = at::constant_pad_nd(*options.b, {0, width - channels});
  const at::Tensor through_filter = filtered_lrelu_backward(
      dy.narrow(1, 0, width), std::get<0>(kScaleAndDot(x, in_scale, std::nullopt, width)), options);
  const auto [dx, dots] = kScaleAndDot(through_filter, in_scale.mul(out_scale), x, x.size(1));
  return {dx, dots.mul(out_scale), out_scale_gradient};
}

}  // namespace

at::Tensor modulated_with_gradients(const at::Tensor& x, const OptionalTensor& mix, const at::Tensor& in_scale,
                                    const at::Tensor& out_scale, int64_t out_channels, const OptionalTensor& fu,
                                    const OptionalTensor& fd, const OptionalTensor& b, int64_t up, int64_t down,
                                    at::IntArrayRef padding, double gain, double slope, std::optional<double> clamp,
                                    bool flip_filter) {
  const FilteredLReluOptions options =
      filtered_lrelu_options(fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter);
  if (!needs_gradient({x, mix, in_scale, out_scale, b})) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return modulated_filtered_lrelu(x, in_scale, out_scale, out_channels, options, mix);
  }
  const int64_t channels = check_scales(x, mix, in_scale, out_scale, out_channels);
  const GradientRule rule{
      .variables = kModulatedBias,
      .run = [=](const Tensors& t) -> Tensors {
        return {modulated_filtered_lrelu(t[kModulatedX], t[kInScale], t[kOutScale], out_channels, options)};
      },
      .in_steps = [=](const Tensors& t) -> Tensors {
        const at::Tensor scaled = scale_channels(t[kModulatedX], t[kInScale], channels);
        return {scale_channels(filtered_lrelu(scaled, options), t[kOutScale], out_channels)};
      },
      .gradient = [=](const Tensors& t,
                      const Tensors& gradients) { return modulated_gradient(t, gradients[0], options); }};
  const at::Tensor mixed = given(mix) ? ops::conv2d(x, *mix, 0) : x;
  return differentiate({mixed, in_scale, out_scale, b.value_or(at::Tensor())}, rule)[0];
}

}  // namespace gan::ops::detail
