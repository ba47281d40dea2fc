// The schemas of blur_styled_act and styled_act spell their structs out. This gathers them again for a backend.
#pragma once

#include <string_view>
#include <tuple>

#include "ops/detail/arguments.h"
#include "ops/styled_act.h"

namespace gan::ops::detail {

void check_blur_styled_act(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                           const OptionalTensor& style);
void check_styled_act(const at::Tensor& x, const StyledActivation& activation, const OptionalTensor& style,
                      const std::optional<StyledRgb>& rgb);

// The decompositions, of arguments that have been checked.
at::Tensor library_blur_styled_act(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                                   const OptionalTensor& style);
Styled library_styled_act(const at::Tensor& x, const StyledActivation& activation, const OptionalTensor& style,
                          const std::optional<StyledRgb>& rgb);

template <auto kRoute>
at::Tensor blur_styled_act_by(const at::Tensor& x, const at::Tensor& f, const at::Tensor& demodulation,
                              const at::Tensor& bias, const OptionalTensor& noise, std::string_view act, double gain,
                              std::optional<double> clamp, const OptionalTensor& style) {
  const StyledActivation activation{demodulation, bias, noise, std::string(act), gain, clamp};
  check_blur_styled_act(x, f, activation, style);
  return kRoute(x, f, activation, style);
}

/// Calls kRoute with styled_act's checked arguments. `rgb` is empty, or the weight, the style, the scale and the bias.
template <auto kRoute>
std::tuple<at::Tensor, at::Tensor> styled_act_by(const at::Tensor& x, const at::Tensor& demodulation,
                                                 const at::Tensor& bias, const OptionalTensor& noise,
                                                 std::string_view act, double gain, std::optional<double> clamp,
                                                 const OptionalTensor& style, at::TensorList rgb,
                                                 std::optional<double> rgb_clamp, const OptionalTensor& base) {
  TORCH_CHECK(rgb.empty() || rgb.size() == 4, "styled_act: rgb must have 0 or 4 tensors, but has ", rgb.size());
  const StyledActivation activation{demodulation, bias, noise, std::string(act), gain, clamp};
  std::optional<StyledRgb> colours;
  if (!rgb.empty()) colours = {rgb[0], rgb[1], rgb[2], rgb[3], rgb_clamp, base};
  check_styled_act(x, activation, style, colours);
  Styled result = kRoute(x, activation, style, colours);
  return {std::move(result.map), std::move(result.image)};
}

}  // namespace gan::ops::detail
