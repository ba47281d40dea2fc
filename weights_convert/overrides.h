#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "weights/stylegan2_architecture.h"
#include "weights/stylegan3_architecture.h"
#include "weights_convert/convert.h"

namespace gan::convert {

/// Overrides, parsed. They have the names of the arguments that the network was trained with.
struct Settings {
  std::optional<std::optional<double>> conv_clamp;  ///< the inner one is empty for "none"
  std::optional<double> output_scale;
  std::optional<double> lr_multiplier;
  std::optional<double> first_cutoff;
  std::optional<int64_t> lrelu_upsampling;  ///< used only while a state dict's filters are read
  std::optional<bool> square;               ///< used only while a state dict's sizes are read
  std::optional<std::string> generator;     ///< which of a file's generators to read
};

/// Throws a UsageError for an unknown key or a bad value.
Settings parse_overrides(const Overrides& overrides);

/// Applies the overrides, and warns of any that has no effect on this architecture.
void apply_settings(const Settings& settings, weights::StyleGan3Architecture& architecture);
void apply_settings(const Settings& settings, weights::StyleGan2Architecture& architecture);

}  // namespace gan::convert
