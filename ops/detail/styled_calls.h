// The schemas of ops/styled_act.h and ops/styled_conv.h spell their structs out. This gathers them again for a backend.
#pragma once

#include <string_view>
#include <tuple>

#include "ops/detail/arguments.h"
#include "ops/detail/styled_problems.h"
#include "ops/styled_act.h"

namespace gan::ops::detail {

inline constexpr const char* kStyledActName = "styled_act";

// The schemas, after x and a convolution's weight.
inline constexpr const char* kBlurStyledSignature =
    "Tensor f, Tensor demodulation, Tensor bias, Tensor? noise, str act, float gain, float? clamp, Tensor? style) "
    "-> Tensor";
inline constexpr const char* kStyledSignature =
    "Tensor demodulation, Tensor bias, Tensor? noise, str act, float gain, float? clamp, Tensor? style, Tensor[] rgb, "
    "float? rgb_clamp, Tensor? base) -> (Tensor, Tensor)";

/// A schema's `rgb`, `rgb_clamp` and `base`. The first is empty, or the weight, the style, the scale and the bias.
inline std::tuple<std::vector<at::Tensor>, std::optional<double>, OptionalTensor> spelled_out(
    const std::optional<StyledRgb>& rgb) {
  if (!rgb) return {};
  return {{rgb->weight, rgb->style, rgb->scale, rgb->bias}, rgb->clamp, rgb->base};
}

inline std::optional<StyledRgb> gathered(at::TensorList rgb, std::optional<double> clamp, const OptionalTensor& base) {
  TORCH_CHECK(rgb.empty() || rgb.size() == 4, "styled_act: rgb must have 0 or 4 tensors, but has ", rgb.size());
  return rgb.empty() ? std::nullopt : std::optional(StyledRgb{rgb[0], rgb[1], rgb[2], rgb[3], clamp, base});
}

/// Checks a 3x3 convolution. Returns a stand-in for its result, with no memory behind it, for the checks of the pass.
at::Tensor check_styled_convolution(const at::Tensor& x, const at::Tensor& weight, bool transposed);
void check_blur_styled_act(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                           const OptionalTensor& style);
void check_styled_act(const at::Tensor& x, const StyledActivation& activation, const OptionalTensor& style,
                      const std::optional<StyledRgb>& rgb);

/// The activation's slope below zero, or nullopt if it is not linear, relu or lrelu.
std::optional<float> slope_of(const std::string& act);

SampleRows rows_of(const OptionalTensor& tensor, Held& held);

/// Describes the pass from x to y for a kernel. The activation must have a slope.
StyledProblem problem_of(const at::Tensor& x, const at::Tensor& y, const StyledActivation& activation,
                         const OptionalTensor& style, Held& held);

/// The blur of blur_styled_act.
at::Tensor blurred(const at::Tensor& x, const at::Tensor& f);

// The decompositions, of arguments that have been checked.
at::Tensor library_blur_styled_act(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                                   const OptionalTensor& style);
Styled library_styled_act(const at::Tensor& x, const StyledActivation& activation, const OptionalTensor& style,
                          const std::optional<StyledRgb>& rgb);
at::Tensor up_conv_styled_act_in_turn(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& f,
                                      const StyledActivation& activation, const OptionalTensor& style);
Styled conv_styled_act_in_turn(const at::Tensor& x, const at::Tensor& weight, const StyledActivation& activation,
                               const OptionalTensor& style, const std::optional<StyledRgb>& rgb);

// Each of these has an operator's signature, and calls kRoute with its checked arguments.

template <auto kRoute>
at::Tensor blur_styled_act_by(const at::Tensor& x, const at::Tensor& f, const at::Tensor& demodulation,
                              const at::Tensor& bias, const OptionalTensor& noise, std::string_view act, double gain,
                              std::optional<double> clamp, const OptionalTensor& style) {
  const StyledActivation activation{demodulation, bias, noise, std::string(act), gain, clamp};
  check_blur_styled_act(x, f, activation, style);
  return kRoute(x, f, activation, style);
}

template <auto kRoute>
std::tuple<at::Tensor, at::Tensor> styled_act_by(const at::Tensor& x, const at::Tensor& demodulation,
                                                 const at::Tensor& bias, const OptionalTensor& noise,
                                                 std::string_view act, double gain, std::optional<double> clamp,
                                                 const OptionalTensor& style, at::TensorList rgb,
                                                 std::optional<double> rgb_clamp, const OptionalTensor& base) {
  const StyledActivation activation{demodulation, bias, noise, std::string(act), gain, clamp};
  const std::optional<StyledRgb> colours = gathered(rgb, rgb_clamp, base);
  check_styled_act(x, activation, style, colours);
  Styled result = kRoute(x, activation, style, colours);
  return {std::move(result.map), std::move(result.image)};
}

template <auto kRoute>
at::Tensor up_conv_styled_act_by(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& f,
                                 const at::Tensor& demodulation, const at::Tensor& bias, const OptionalTensor& noise,
                                 std::string_view act, double gain, std::optional<double> clamp,
                                 const OptionalTensor& style) {
  const StyledActivation activation{demodulation, bias, noise, std::string(act), gain, clamp};
  check_blur_styled_act(check_styled_convolution(x, weight, /*transposed=*/true), f, activation, style);
  return kRoute(x, weight, f, activation, style);
}

template <auto kRoute>
std::tuple<at::Tensor, at::Tensor> conv_styled_act_by(const at::Tensor& x, const at::Tensor& weight,
                                                      const at::Tensor& demodulation, const at::Tensor& bias,
                                                      const OptionalTensor& noise, std::string_view act, double gain,
                                                      std::optional<double> clamp, const OptionalTensor& style,
                                                      at::TensorList rgb, std::optional<double> rgb_clamp,
                                                      const OptionalTensor& base) {
  const StyledActivation activation{demodulation, bias, noise, std::string(act), gain, clamp};
  const std::optional<StyledRgb> colours = gathered(rgb, rgb_clamp, base);
  check_styled_act(check_styled_convolution(x, weight, /*transposed=*/false), activation, style, colours);
  Styled result = kRoute(x, weight, activation, style, colours);
  return {std::move(result.map), std::move(result.image)};
}

}  // namespace gan::ops::detail
