#pragma once

#include <numbers>
#include <optional>
#include <string_view>

namespace gan::weights {

/// The default gain of an activation in bias_act, or std::nullopt if bias_act has no activation of that name.
constexpr std::optional<double> default_gain(std::string_view activation) {
  for (const std::string_view name : {"relu", "lrelu", "swish"}) {
    if (activation == name) return std::numbers::sqrt2;
  }
  for (const std::string_view name : {"linear", "tanh", "sigmoid", "elu", "selu", "softplus"}) {
    if (activation == name) return 1;
  }
  return std::nullopt;
}

}  // namespace gan::weights
