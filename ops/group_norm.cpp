#include "ops/group_norm.h"

#include <ATen/ops/group_norm.h>
#include <ATen/ops/silu.h>

#include "ops/detail/calls.h"
#include "ops/detail/layer_routes.h"
#include "ops/detail/operator.h"

namespace gan::ops {
namespace detail {
namespace {

constexpr const char* kGroupNormName = "group_norm";

void check_group_norm_arguments(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                                const OptionalTensor& input_bias, int64_t groups, double eps) {
  check_map(kGroupNormName, x);
  TORCH_CHECK(groups >= 1 && x.size(1) % groups == 0, kGroupNormName, ": groups must divide x's ", x.size(1),
              " channels, but is ", groups);
  TORCH_CHECK(eps >= 0, kGroupNormName, ": eps must be at least 0, but is ", eps);
  check_companion(kGroupNormName, "weight", weight, x, {x.size(1)}, x.scalar_type());
  check_companion(kGroupNormName, "bias", bias, x, {x.size(1)}, x.scalar_type());
  if (given(input_bias)) check_companion(kGroupNormName, "input_bias", *input_bias, x, {x.size(1)}, x.scalar_type());
}

const Operator kGroupNorm(
    kGroupNormName,
    "(Tensor x, Tensor weight, Tensor bias, Tensor? input_bias, int groups, float eps, bool silu) -> Tensor",
    library_group_norm);

Call<GroupNormProblem> prepare_group_norm(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                                          const OptionalTensor& input_bias, int64_t groups, double eps, bool silu) {
  check_group_norm_arguments(x, weight, bias, input_bias, groups, eps);
  Call<GroupNormProblem> call;
  call.result = empty_map_like(x, x.size(1), x.size(2), x.size(3));
  call.problem = {.scalar = scalar_of(kGroupNormName, x),
                  .x = map_of(x),
                  .y = map_of(call.result),
                  .weight = call.held.dense(weight),
                  .bias = call.held.dense(bias),
                  .input_bias = call.held.dense(input_bias),
                  .groups = groups,
                  .eps = eps,
                  .silu = silu};
  return call;
}

at::Tensor group_norm_on_cpu(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                             const OptionalTensor& input_bias, int64_t groups, double eps, bool silu) {
  const bool suits = x.dim() == 4 && x.scalar_type() == at::kFloat && x.size(1) % cpu::kVectorChannels == 0 &&
                     x.is_contiguous(at::MemoryFormat::ChannelsLast);
  const auto route = suits ? kOnCpu<prepare_group_norm, cpu::group_norm> : library_group_norm;
  return route(x, weight, bias, input_bias, groups, eps, silu);
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  m.impl(kGroupNormName, c10::DispatchKey::Meta, &Bind<prepare_group_norm, kRunNothing>::run);
  m.impl(kGroupNormName, c10::DispatchKey::CPU, &group_norm_on_cpu);
}

void check_group_norm(const at::Tensor& x, const NormStep& norm) {
  check_group_norm_arguments(x, norm.weight, norm.bias, norm.options.input_bias, norm.options.groups, norm.options.eps);
}

at::Tensor library_group_norm(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                              const OptionalTensor& input_bias, int64_t groups, double eps, bool silu) {
  check_group_norm_arguments(x, weight, bias, input_bias, groups, eps);
  const at::ScalarType type = compute_type(x);
  // libtorch's channels-last kernel for the CPU loses the variance of a large map to rounding.
  at::Tensor v = x.to(type).contiguous();
  if (given(input_bias)) v = v.add(along(*input_bias, 1, 4));
  v = at::group_norm(v, groups, weight.to(type), bias.to(type), eps);
  return (silu ? at::silu(v) : v).to(x.scalar_type()).contiguous(x.suggest_memory_format());
}

}  // namespace detail

at::Tensor group_norm(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                      const GroupNormOptions& options) {
  return detail::kGroupNorm(x, weight, bias, options.input_bias, options.groups, options.eps, options.silu);
}

}  // namespace gan::ops
