// Registers the CPU kernels with the dispatcher.
#include <torch/library.h>

#include "ops/cpu/kernels.h"
#include "ops/detail/calls.h"

namespace gan::ops::detail {
namespace {

template <auto kKernel>
constexpr auto kLaunch = [](const auto& problem, at::Device) { kKernel(problem); };

template <auto kPrepare, auto kKernel>
constexpr auto kOnCpu = &Bind<kPrepare, kLaunch<kKernel>>::run;

bool decline_mixed(const FilteredLReluProblem&, at::Device) { return false; }

at::Tensor conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding) {
  if (is_conv3x3(x, weight, padding) && x.scalar_type() == at::kFloat) {
    return kOnCpu<prepare_conv3x3, cpu::conv3x3>(x, weight, padding);
  }
  return library_conv2d(x, weight, padding);
}

at::Tensor group_norm(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                      const OptionalTensor& input_bias, int64_t groups, double eps, bool silu) {
  const bool suits = x.dim() == 4 && x.scalar_type() == at::kFloat && x.size(1) % cpu::kGroupNormChannels == 0 &&
                     x.is_contiguous(at::MemoryFormat::ChannelsLast);
  const auto route = suits ? kOnCpu<prepare_group_norm, cpu::group_norm> : library_group_norm;
  return route(x, weight, bias, input_bias, groups, eps, silu);
}

}  // namespace

TORCH_LIBRARY_IMPL(gan, CPU, m) {
  m.impl("bias_act", kOnCpu<prepare_bias_act, cpu::bias_act>);
  m.impl("bias_act_gradient", kOnCpu<prepare_bias_act_gradient, cpu::bias_act>);
  m.impl("upfirdn2d", kOnCpu<prepare_upfirdn2d, cpu::upfirdn2d>);
  m.impl("filtered_lrelu", kOnCpu<prepare_filtered_lrelu, cpu::filtered_lrelu>);
  m.impl("filtered_lrelu_gradient", kOnCpu<prepare_filtered_lrelu_gradient, cpu::filtered_lrelu>);
  m.impl("modulated_filtered_lrelu", &BindModulated<kLaunch<cpu::filtered_lrelu>, decline_mixed>::run);
  m.impl("to_pixels", kOnCpu<prepare_to_pixels, cpu::to_pixels>);
  m.impl("conv2d", &conv2d);
  m.impl("group_norm", &group_norm);
}

}  // namespace gan::ops::detail
