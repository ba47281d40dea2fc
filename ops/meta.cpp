// On the meta device an operator checks its arguments and gives results of the right shapes, types and strides.
#include <torch/library.h>

#include "ops/detail/calls.h"

namespace gan::ops::detail {
namespace {

constexpr auto kNoLaunch = [](const auto&, at::Device) {};

template <auto kPrepare>
constexpr auto kShapes = &Bind<kPrepare, kNoLaunch>::run;

}  // namespace

TORCH_LIBRARY_IMPL(gan, Meta, m) {
  m.impl("bias_act", kShapes<prepare_bias_act>);
  m.impl("bias_act_gradient", kShapes<prepare_bias_act_gradient>);
  m.impl("upfirdn2d", kShapes<prepare_upfirdn2d>);
  m.impl("filtered_lrelu", kShapes<prepare_filtered_lrelu>);
  m.impl("filtered_lrelu_gradient", kShapes<prepare_filtered_lrelu_gradient>);
  m.impl("modulated_filtered_lrelu", kShapes<prepare_modulated_filtered_lrelu>);
  m.impl("to_pixels", kShapes<prepare_to_pixels>);
  m.impl("fourier_features", kShapes<prepare_fourier_features>);
  m.impl("modulation", kShapes<prepare_modulation>);
  m.impl("group_norm", kShapes<prepare_group_norm>);
  m.impl("conv2d", &empty_conv2d);
}

}  // namespace gan::ops::detail
