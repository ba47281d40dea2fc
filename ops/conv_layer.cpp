#include "ops/conv_layer.h"

#include <ATen/ops/_conv_depthwise2d.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/prelu.h>
#include <ATen/ops/reflection_pad2d.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/upsample_nearest2d.h>

#include "ops/bias_act.h"
#include "ops/conv2d.h"
#include "ops/detail/arguments.h"
#include "ops/detail/layer_problems.h"
#include "ops/detail/layer_routes.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr auto kChannelsLast = at::MemoryFormat::ChannelsLast;

int64_t result_side(int64_t side, const at::Tensor& weight, const ConvGeometry& geometry) {
  const Margins margins = margins_of(weight, geometry.border);
  const int64_t seen = geometry.doubled ? 2 * side : side;
  const int64_t padded = seen + margins.before + margins.after + 2 * margins.zeros;
  TORCH_CHECK(padded >= weight.size(2) && seen > margins.before, kConvLayerName, ": a side of ", side,
              " is too short for a kernel of ", weight.size(2), " with this border");
  return (padded - weight.size(2)) / geometry.stride + 1;
}

/// Along one axis of a doubled map, two of an output's three taps fall on the same pixel: the last two for an even
/// output, and the first two for an odd one. Gives both pairs of taps, along a new first axis.
at::Tensor in_phases(const at::Tensor& weight, int64_t axis) {
  const std::vector<at::Tensor> taps = weight.unbind(axis);
  return at::stack(
      {at::stack({taps[0], taps[1].add(taps[2])}, axis), at::stack({taps[0].add(taps[1]), taps[2]}, axis)});
}

/// A device without a kernel for packed weights packs none.
OptionalTensor pack_nothing(const at::Tensor& /*weight*/, at::IntArrayRef /*geometry*/) { return std::nullopt; }

std::array<int64_t, 3> numbers_of(const ConvGeometry& geometry) {
  return {geometry.stride, static_cast<int64_t>(geometry.border), geometry.doubled ? 1 : 0};
}

const Operator kPackConvLayer("pack_conv_layer", "(Tensor weight, int[] geometry) -> Tensor?", pack_nothing);
const Operator kConvLayer(kConvLayerName,
                          "(Tensor x, Tensor? moments, Tensor weight, Tensor? packed, int[] geometry, Tensor[] norm, "
                          "int groups, float eps, bool silu, Tensor? bias, float slope, float gain, Tensor? base, "
                          "bool scales_base, bool measure, Tensor? slopes=None) -> (Tensor, Tensor?)",
                          conv_layer_by<library_conv_layer>);

}  // namespace

void check_conv_layer(const Features& features, const at::Tensor& weight, const ConvGeometry& geometry,
                      const ConvSteps& steps) {
  const at::Tensor& x = features.map;
  check_map(kConvLayerName, x);
  const at::ScalarType type = x.scalar_type();
  const int64_t outputs = weight.size(0);
  const int64_t inputs = weight.size(1) == 1 && x.size(1) > 0 && outputs % x.size(1) == 0 ? 1 : x.size(1);
  check_companion(kConvLayerName, "weight", weight, x, {outputs, inputs, weight.size(2), weight.size(2)}, type);
  const std::array shape{x.size(0), outputs, result_side(x.size(2), weight, geometry),
                         result_side(x.size(3), weight, geometry)};
  if (steps.norm) check_group_norm(x, *steps.norm);
  if (features.moments.defined()) {
    const int64_t parts = features.moments.dim() == 4 ? features.moments.size(1) : 1;
    check_companion(kConvLayerName, "moments", features.moments, x, {x.size(0), parts, 2, x.size(1)}, at::kDouble);
  }
  if (given(steps.bias)) check_companion(kConvLayerName, "bias", *steps.bias, x, {outputs}, type);
  if (given(steps.base)) check_companion(kConvLayerName, "base", *steps.base, x, shape, type);
  if (given(steps.slopes)) check_companion(kConvLayerName, "slopes", *steps.slopes, x, {outputs}, type);
  TORCH_CHECK(!given(steps.slopes) || steps.slope == 1, kConvLayerName, ": give slope or slopes, and not both");
  TORCH_CHECK(given(steps.base) || !steps.scales_base, kConvLayerName, ": scales_base needs a base");
  TORCH_CHECK(steps.slope >= 0 && steps.slope <= 1, kConvLayerName, ": slope must be from 0 to 1, but is ",
              steps.slope);
}

Features library_conv_layer(const Features& features, const at::Tensor& weight, const at::Tensor& /*packed*/,
                            const ConvGeometry& geometry, const ConvSteps& steps) {
  at::Tensor x = features.map;
  if (steps.norm) x = group_norm(x, steps.norm->weight, steps.norm->bias, steps.norm->options);
  if (geometry.doubled) x = at::upsample_nearest2d(x, {2 * x.size(2), 2 * x.size(3)});
  if (const Margins margins = margins_of(weight, geometry.border); margins.after > 0) {
    const std::array sides{margins.before, margins.after, margins.before, margins.after};
    x = geometry.border == Border::kReflection ? at::reflection_pad2d(x, sides) : at::constant_pad_nd(x, sides);
  }
  x = convolve(x.contiguous(kChannelsLast), weight, geometry);
  if (steps.slope != 1) {
    x = bias_act(x, steps.bias, {.act = "lrelu", .alpha = steps.slope, .gain = 1});
    if (x.requires_grad()) x = x.clone();  // Autograd keeps this result, and the steps below work in place.
  } else if (given(steps.bias)) {
    x.add_(along(*steps.bias, 1, 4));
  }
  if (given(steps.slopes)) x = at::prelu(x, *steps.slopes);
  if (steps.gain != 1) x.mul_(steps.gain);
  if (steps.scales_base) x = x.mul(*steps.base);
  return {given(steps.base) ? x.add_(*steps.base) : x};
}

Margins margins_of(const at::Tensor& weight, Border border) {
  const int64_t half = weight.size(2) / 2;
  if (border == Border::kZeros) return {.zeros = half};
  return {.before = border == Border::kReflection ? half : 0, .after = half};
}

at::Tensor convolve(const at::Tensor& x, const at::Tensor& weight, const ConvGeometry& geometry) {
  const int64_t zeros = margins_of(weight, geometry.border).zeros;
  const int64_t groups = x.size(1) / weight.size(1);
  if (geometry.stride == 1 && groups == 1) return ops::conv2d(x, weight, zeros);
  if (groups > 1 && x.is_cuda()) {  // cuDNN would spend seconds on compiling its kernels.
    return at::_conv_depthwise2d(x.contiguous(), weight.contiguous(), weight.sizes().slice(2), {},
                                 {geometry.stride, geometry.stride}, {zeros, zeros}, {1, 1});
  }
  return at::conv2d(x, weight, {}, geometry.stride, at::IntArrayRef{zeros}, 1, groups);
}

at::Tensor pack_for_patches(const at::Tensor& weight, bool doubled) {
  const auto missing = [](int64_t size, int64_t multiple) { return (multiple - size % multiple) % multiple; };
  at::Tensor phases = at::constant_pad_nd(
      weight, {0, 0, 0, 0, 0, missing(weight.size(1), kPackedInputs), 0, missing(weight.size(0), kPackedOutputs)});
  const int64_t slices = phases.size(0) / kPackedOutputs;
  const int64_t chunks = phases.size(1) / kPackedInputs;
  if (doubled) phases = in_phases(in_phases(phases.to(at::kFloat), -1), -2).to(weight.scalar_type());
  return phases.reshape({doubled ? 4 : 1, slices, 8, 8, chunks, 2, 2, 8, -1})
      .permute({0, 1, 4, 8, 5, 2, 6, 3, 7})
      .contiguous();
}

}  // namespace detail

ConvLayer::ConvLayer(const at::Tensor& weight, const ConvGeometry& geometry) : geometry_(geometry) {
  TORCH_CHECK(weight.dim() == 4 && weight.numel() > 0 && weight.size(2) == weight.size(3) && weight.size(2) % 2 == 1,
              detail::kConvLayerName, ": weight must be [O,C,K,K] with K odd, but has shape ", weight.sizes());
  TORCH_CHECK(geometry.stride >= 1, detail::kConvLayerName, ": stride must be at least 1, but is ", geometry.stride);
  weight_ = weight.contiguous(detail::kChannelsLast);
  const ReferenceScope whatever_the_scope(false);
  packed_ = detail::kPackConvLayer(weight_.detach(), detail::numbers_of(geometry)).value_or(at::Tensor());
}

Features ConvLayer::operator()(const Features& x, const ConvSteps& steps) const {
  const GroupNormOptions options = steps.norm ? steps.norm->options : GroupNormOptions();
  std::vector<at::Tensor> norm;
  if (steps.norm) norm = {steps.norm->weight, steps.norm->bias};
  if (detail::given(options.input_bias)) norm.push_back(*options.input_bias);
  auto [map, moments] =
      detail::kConvLayer(x.map, detail::if_defined(x.moments), weight_, detail::if_defined(packed_),
                         detail::numbers_of(geometry_), norm, options.groups, options.eps, options.silu, steps.bias,
                         steps.slope, steps.gain, steps.base, steps.scales_base, steps.measure, steps.slopes);
  return {std::move(map), moments.value_or(at::Tensor())};
}

}  // namespace gan::ops
