// StyleGAN2's operators on the CPU and on CUDA: a kernel for the usual cases, and the decomposition for the rest.
#include <torch/library.h>

#include "ops/detail/calls.h"
#include "ops/detail/conv_arguments.h"
#include "ops/detail/styled_calls.h"

namespace gan::ops::detail {
std::optional<float> slope_of(const std::string& act) {
  if (act == "lrelu") return 0.2F;
  if (act == "relu") return 0.0F;
  return act == "linear" ? std::optional(1.0F) : std::nullopt;
}

SampleRows rows_of(const OptionalTensor& tensor, Held& held) {
  if (!given(tensor)) return {};
  const auto [data, stride] = held.rows(tensor->flatten(1));
  return {data, stride};
}

StyledProblem problem_of(const at::Tensor& x, const at::Tensor& y, const StyledActivation& activation,
                         const OptionalTensor& style, Held& held) {
  return {.scalar = scalar_of(kStyledActName, x),
          .x = map_of(x),
          .y = y.numel() > 0 ? map_of(y) : Map{},
          .demodulation = rows_of(activation.demodulation, held),
          .noise = rows_of(activation.noise, held),
          .style = rows_of(style, held),
          .bias = held.floats(activation.bias),
          .slope = slope_of(activation.act).value(),
          .gain = static_cast<float>(activation.gain),
          .clamp = static_cast<float>(clamp_or_infinity(kStyledActName, activation.clamp))};
}

namespace {

bool suits_styled_kernels(const at::Tensor& x, const StyledActivation& activation) {
  constexpr int64_t kLargestGridSide = 65535;
  if (x.is_cpu() && (x.scalar_type() != at::kFloat || x.size(1) % cpu::kVectorChannels != 0)) return false;
  const bool whole_packs =
      x.size(1) * x.element_size() % 16 == 0 && reinterpret_cast<uintptr_t>(address_of(x)) % 16 == 0;
  return (x.scalar_type() == at::kHalf || x.scalar_type() == at::kFloat) && whole_packs && is_channels_last(x) &&
         x.size(1) <= kMostStyledChannels && x.numel() / x.size(0) < 1 << 30 &&
         std::max(x.size(0), x.size(2)) <= kLargestGridSide && slope_of(activation.act) && activation.gain >= 0;
}

bool suits_blur_kernels(const at::Tensor& f) { return f.is_cpu() && f.dim() == 1 && f.size(0) == kBlurTaps; }

/// The pass that makes a map of `shape`. x is its input, or that of the convolution before it.
Call<BlurStyledProblem> prepare_blur(const at::Tensor& x, std::array<int64_t, 3> shape, const at::Tensor& f,
                                     const StyledActivation& activation, const OptionalTensor& style) {
  Call<BlurStyledProblem> call;
  call.result = empty_channels_last(x, shape[0], shape[1], shape[2]);
  call.problem.styled = problem_of(x, call.result, activation, style, call.held);
  const float* const taps = call.held.floats(f);
  for (int i = 0; i < kBlurTaps; ++i) call.problem.taps[i] = 2 * taps[kBlurTaps - 1 - i];
  return call;
}

/// The pass over a map of x's shape. x is its input, or that of the convolution before it.
Call<StyledRgbProblem, Styled> prepare_styled(const at::Tensor& x, const StyledActivation& activation,
                                              const OptionalTensor& style, const std::optional<StyledRgb>& rgb) {
  Call<StyledRgbProblem, Styled> call;
  Held& held = call.held;
  call.result = {empty_channels_last(x, given(style) ? x.size(1) : 0, x.size(2), x.size(3)),
                 x.new_empty({x.size(0), rgb ? rgb->bias.size(0) : 0, x.size(2), x.size(3)}, at::kFloat)};
  call.problem.styled = problem_of(x, call.result.map, activation, style, held);
  if (rgb) {
    call.problem = {.styled = call.problem.styled,
                    .colours = static_cast<int>(rgb->bias.size(0)),
                    .weight = held.floats(rgb->weight),
                    .bias = held.floats(rgb->bias),
                    .style = rows_of(rgb->style, held),
                    .scale = rows_of(rgb->scale, held),
                    .clamp = static_cast<float>(clamp_or_infinity(kStyledActName, rgb->clamp)),
                    .base = static_cast<const float*>(held.dense(rgb->base)),
                    .image = call.result.image.data_ptr<float>()};
  }
  return call;
}

template <auto kRun>
at::Tensor blur_by_kernel(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                          const OptionalTensor& style) {
  if (!suits_styled_kernels(x, activation) || !suits_blur_kernels(f)) {
    return library_blur_styled_act(x, f, activation, style);
  }
  const auto call = prepare_blur(x, {x.size(1), x.size(2) - 1, x.size(3) - 1}, f, activation, style);
  kRun(call.problem, x.device());
  return call.result;
}

template <auto kRun>
Styled styled_by_kernel(const at::Tensor& x, const StyledActivation& activation, const OptionalTensor& style,
                        const std::optional<StyledRgb>& rgb) {
  if (!suits_styled_kernels(x, activation)) return library_styled_act(x, activation, style, rgb);
  const auto call = prepare_styled(x, activation, style, rgb);
  kRun(call.problem, x.device());
  return call.result;
}

#ifdef GAN_WITH_CUDA
at::Tensor up_conv_styled_act_on_cuda(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& f,
                                      const StyledActivation& activation, const OptionalTensor& style) {
  const int64_t outputs = weight.size(1);
  if (suits_styled_kernels(x, activation) && suits_blur_kernels(f) && outputs > 0 && outputs <= x.size(1)) {
    auto call = prepare_blur(x, {outputs, 2 * x.size(2), 2 * x.size(3)}, f, activation, style);
    const UpConvStyledProblem problem{call.problem, call.held.dense(weight.permute({1, 2, 3, 0})), outputs};
    if (kTryLaunch<cuda::up_conv_styled_act>(problem, x.device())) return call.result;
  }
  return up_conv_styled_act_in_turn(x, weight, f, activation, style);
}

Styled conv_styled_act_on_cuda(const at::Tensor& x, const at::Tensor& weight, const StyledActivation& activation,
                               const OptionalTensor& style, const std::optional<StyledRgb>& rgb) {
  if (suits_styled_kernels(x, activation) && weight.size(0) == x.size(1)) {
    auto call = prepare_styled(x, activation, style, rgb);
    const ConvStyledProblem problem{call.problem, call.held.dense(weight.permute({0, 2, 3, 1})), x.size(1)};
    if (kTryLaunch<cuda::conv_styled_act>(problem, x.device())) return call.result;
  }
  return conv_styled_act_in_turn(x, weight, activation, style, rgb);
}
#endif

}  // namespace

TORCH_LIBRARY_FRAGMENT(gan, m) {
  m.impl("blur_styled_act", c10::DispatchKey::CPU,
         &blur_styled_act_by<blur_by_kernel<kRunOnCpu<cpu::blur_styled_act>>>);
  m.impl(kStyledActName, c10::DispatchKey::CPU, &styled_act_by<styled_by_kernel<kRunOnCpu<cpu::styled_act>>>);
#ifdef GAN_WITH_CUDA
  m.impl("blur_styled_act", c10::DispatchKey::CUDA,
         &blur_styled_act_by<blur_by_kernel<kLaunch<cuda::blur_styled_act>>>);
  m.impl(kStyledActName, c10::DispatchKey::CUDA, &styled_act_by<styled_by_kernel<kLaunch<cuda::styled_act>>>);
  m.impl("up_conv_styled_act", c10::DispatchKey::CUDA, &up_conv_styled_act_by<up_conv_styled_act_on_cuda>);
  m.impl("conv_styled_act", c10::DispatchKey::CUDA, &conv_styled_act_by<conv_styled_act_on_cuda>);
#endif
}

}  // namespace gan::ops::detail
