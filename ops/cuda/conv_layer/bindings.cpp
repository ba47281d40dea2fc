// ConvLayer and the norms on CUDA: which kernels run, and on what.
#include <ATen/ops/constant_pad_nd.h>
#include <torch/library.h>

#include "ops/cuda/conv_layer/kernels.h"
#include "ops/cuda/launch.h"
#include "ops/detail/calls.h"
#include "ops/detail/layer_routes.h"

namespace gan::ops::detail {
namespace {

constexpr int64_t kPack = 8;

int64_t whole_packs(int64_t channels) { return (channels + kPack - 1) / kPack * kPack; }

/// Whether the kernels take x. They count a sample's pixels in 32 bits, after doubling and with the border.
bool suits_kernels(const at::Tensor& x) {
  return x.numel() > 0 && x.scalar_type() != at::kDouble && x.size(2) * x.size(3) < 1 << 28;
}

bool is_aligned(const at::Tensor& x) { return reinterpret_cast<uintptr_t>(address_of(x)) % 16 == 0; }

/// x as a dense, aligned, channels-last map. It is copied only if it is not one already.
at::Tensor dense(const at::Tensor& x) {
  if (x.is_contiguous(at::MemoryFormat::ChannelsLast) && is_aligned(x)) return x;
  return empty_channels_last(x, x.size(1), x.size(2), x.size(3)).copy_(x);
}

at::Tensor new_moments(const at::Tensor& y, int64_t parts) {
  return y.new_empty({y.size(0), parts, 2, y.size(1)}, at::kDouble);
}

Epilogue epilogue_of(const ConvSteps& steps, const at::Tensor& base, Held& held) {
  return {.bias = held.dense(steps.bias),
          .slope = static_cast<float>(steps.slope),
          .gain = static_cast<float>(steps.gain),
          .base = base.defined() ? address_of(base) : nullptr,
          .scales_base = steps.scales_base,
          .slopes = given(steps.slopes) ? held.dense(is_aligned(*steps.slopes) ? *steps.slopes : steps.slopes->clone())
                                        : nullptr};
}

/// Applies the epilogue to a dense map in place. With `terms`, y is first set to the sum of those splits.
Features run_epilogue(const at::Tensor& y, const ConvSteps& steps, const at::Tensor& terms = {}) {
  Features result{y};
  if (!terms.defined() && !given(steps.bias) && !given(steps.base) && steps.slope == 1 && steps.gain == 1 &&
      !steps.measure && !given(steps.slopes))
    return result;
  Held held;
  const at::Tensor base = given(steps.base) ? dense(*steps.base) : at::Tensor();
  EpilogueProblem problem{scalar_of(kConvLayerName, y), map_of(y), epilogue_of(steps, base, held)};
  if (terms.defined()) {
    problem.terms = address_of(terms);
    problem.splits = static_cast<int>(terms.size(0));
  }
  if (steps.measure) {
    result.moments = new_moments(y, cuda::epilogue_parts(problem));
    problem.epilogue.moments = result.moments.data_ptr<double>();
  }
  kLaunch<cuda::epilogue>(problem, y.device());
  return result;
}

/// The group norm as a scale and a shift for each sample and channel, for `Prologue::affine`. Undefined without a norm.
at::Tensor affine_of(const Features& x, const std::optional<NormStep>& norm) {
  if (!norm) return {};
  const at::Tensor moments =
      x.moments.defined() ? x.moments.contiguous() : run_epilogue(x.map, {.measure = true}).moments;
  at::Tensor affine = x.map.new_empty({x.map.size(0), 2, x.map.size(1)}, at::kFloat);
  Held held;
  kLaunch<cuda::norm_affine>(NormAffineProblem{.scalar = scalar_of(kConvLayerName, x.map),
                                               .x = map_of(x.map),
                                               .moments = moments.const_data_ptr<double>(),
                                               .parts = moments.size(1),
                                               .weight = held.dense(norm->weight),
                                               .bias = held.dense(norm->bias),
                                               .input_bias = held.dense(norm->options.input_bias),
                                               .groups = norm->options.groups,
                                               .eps = norm->options.eps,
                                               .affine = affine.data_ptr<float>()},
                             affine.device());
  return affine;
}

Prologue prologue_of(const at::Tensor& affine, const std::optional<NormStep>& norm, const ConvGeometry& geometry) {
  return {norm ? affine.const_data_ptr<float>() : nullptr, norm && norm->options.silu, geometry.doubled,
          geometry.border};
}

at::Tensor run_prologue(const Features& x, const std::optional<NormStep>& norm, const ConvGeometry& geometry = {},
                        const Margins& margins = {}) {
  if (!norm && !geometry.doubled && margins.after == 0) return x.map;
  const at::Tensor affine = affine_of(x, norm);
  const auto side = [&](int axis) {
    return x.map.size(axis) * (geometry.doubled ? 2 : 1) + margins.before + margins.after;
  };
  at::Tensor y = empty_channels_last(x.map, x.map.size(1), side(2), side(3));
  kLaunch<cuda::prologue>(PrologueProblem{scalar_of(kConvLayerName, y), map_of(x.map), map_of(y),
                                          prologue_of(affine, norm, geometry), static_cast<int>(margins.before)},
                          y.device());
  return y;
}

/// Whether fused_conv takes this call. Channels are padded to a multiple of 8, which it supports only for an input with
/// no norm and a result with no base or slopes, such as a picture.
bool suits_patches(const at::Tensor& x, int64_t outputs, const ConvSteps& steps) {
  const int64_t packs = x.size(0) * x.size(2) * x.size(3) * whole_packs(std::max(x.size(1), 4 * outputs)) / kPack;
  return packs < INT32_MAX && (x.size(1) % kPack == 0 || !steps.norm) &&
         (outputs % kPack == 0 || !(given(steps.base) || given(steps.slopes)));
}

Features by_patches(const Features& x, int64_t outputs, const at::Tensor& packed, const ConvGeometry& geometry,
                    const ConvSteps& steps) {
  const int64_t missing = whole_packs(x.map.size(1)) - x.map.size(1);
  const at::Tensor input = missing == 0 ? x.map : dense(at::constant_pad_nd(x.map, {0, 0, 0, 0, 0, missing}));
  const at::Tensor affine = affine_of(x, steps.norm);
  const int64_t scale = geometry.doubled ? 2 : 1;
  const at::Tensor y = empty_channels_last(input, whole_packs(outputs), scale * input.size(2), scale * input.size(3));
  FusedConvProblem problem{
      map_of(input), map_of(y), outputs, address_of(packed), prologue_of(affine, steps.norm, geometry), {}};
  if (outputs == y.size(1)) problem.splits = cuda::fused_conv_splits(problem);
  if (problem.splits > 1) {
    const at::Tensor terms = y.new_empty({problem.splits, y.numel()});
    problem.y.data = terms.data_ptr();
    kLaunch<cuda::fused_conv>(problem, y.device());
    return run_epilogue(y, steps, terms);
  }
  Held held;
  const at::Tensor base = given(steps.base) ? dense(*steps.base) : at::Tensor();
  problem.epilogue = epilogue_of(steps, base, held);
  Features result{y.narrow(1, 0, outputs)};
  if (steps.measure) {
    result.moments = new_moments(y, cuda::fused_conv_parts(problem)).narrow(3, 0, outputs);
    problem.epilogue.moments = result.moments.data_ptr<double>();
  }
  kLaunch<cuda::fused_conv>(problem, y.device());
  return result;
}

OptionalTensor pack_on_cuda(const at::Tensor& weight, at::IntArrayRef numbers) {
  const ConvGeometry geometry = geometry_of(numbers);
  const c10::cuda::CUDAGuard guard(weight.device());
  const bool suits = weight.scalar_type() == at::kHalf && weight.size(1) > 1 && weight.size(2) == 3 &&
                     geometry.stride == 1 && geometry.border != Border::kZerosAfter && cuda::has_fused_conv();
  return suits ? std::optional(pack_for_patches(weight, geometry.doubled)) : std::nullopt;
}

Features conv_layer_on_cuda(const Features& given_x, const at::Tensor& weight, const at::Tensor& packed,
                            const ConvGeometry& geometry, const ConvSteps& steps) {
  if (!suits_kernels(given_x.map)) return library_conv_layer(given_x, weight, packed, geometry, steps);
  const c10::cuda::CUDAGuard guard(weight.device());
  const Features x{dense(given_x.map), given_x.moments};
  if (packed.defined() && suits_patches(x.map, weight.size(0), steps)) {
    return by_patches(x, weight.size(0), packed, geometry, steps);
  }
  const at::Tensor input = run_prologue(x, steps.norm, geometry, margins_of(weight, geometry.border));
  return run_epilogue(dense(convolve(input, weight, geometry)), steps);
}

at::Tensor group_norm_on_cuda(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                              const OptionalTensor& input_bias, int64_t groups, double eps, bool silu) {
  const NormStep norm{weight, bias, {groups, eps, silu, input_bias}};
  check_group_norm(x, norm);
  if (!suits_kernels(x) || x.suggest_memory_format() != at::MemoryFormat::ChannelsLast) {
    return library_group_norm(x, weight, bias, input_bias, groups, eps, silu);
  }
  return run_prologue({dense(x)}, norm);
}

std::tuple<at::Tensor, at::Tensor> add_layer_norm_on_cuda(const at::Tensor& x, const at::Tensor& branch,
                                                          const at::Tensor& weight, const at::Tensor& bias,
                                                          at::ScalarType type) {
  check_add_layer_norm(x, branch, weight, bias);
  if (branch.scalar_type() != at::kHalf || type != at::kHalf || x.numel() == 0 || x.numel() > INT32_MAX ||
      x.size(-1) > kMostLayerNormColumns) {
    return library_add_layer_norm(x, branch, weight, bias, type);
  }
  const at::Tensor sum = x.new_empty(x.sizes());
  const at::Tensor normed = branch.new_empty(x.sizes());
  Held held;
  kLaunch<cuda::add_layer_norm>(
      AddLayerNormProblem{x.numel() / x.size(-1), x.size(-1), held.floats(x), held.dense(branch), held.floats(weight),
                          held.floats(bias), sum.data_ptr<float>(), normed.data_ptr()},
      x.device());
  return {sum, normed};
}

}  // namespace

TORCH_LIBRARY_IMPL(gan, CUDA, m) {
  m.impl("pack_conv_layer", &pack_on_cuda);
  m.impl(kConvLayerName, &conv_layer_by<conv_layer_on_cuda>);
  m.impl("group_norm", &group_norm_on_cuda);
  m.impl("add_layer_norm", &add_layer_norm_on_cuda);
}

}  // namespace gan::ops::detail
