#include "hub/presets/presets.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "hub/presets/layer_plan.h"
#include "hub/presets/random_weights.h"
#include "hub/presets/stylegan2_plan.h"

namespace gan::embedded {
/// One JSON object that holds each file of configs/ under its name.
std::string_view presets();
}  // namespace gan::embedded

namespace gan::presets {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Config, resolution, image_channels, z_dim, w_dim, mapping_layers, conv_kernel,
                                   channel_base, channel_max, radial_filters, num_layers, num_critical, first_cutoff,
                                   first_stopband, last_stopband_rel, margin_size, filter_size, lrelu_upsampling,
                                   output_scale, conv_clamp)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StyleGan2Config, resolution, image_channels, z_dim, w_dim, mapping_layers,
                                   channel_base, channel_max)

namespace {

nlohmann::json all_presets() { return nlohmann::json::parse(embedded::presets()); }

template <typename Settings>
Settings read_config(const std::string& name) {
  const nlohmann::json presets = all_presets();
  if (!presets.contains(name)) {
    throw UserError(concat("random:", name, ": there is no such preset. Choose one of ", join(names(), ", "), "."));
  }
  nlohmann::json settings = Settings();
  for (const auto& setting : presets.at(name).items()) {
    if (!settings.contains(setting.key())) {
      throw UserError(concat("configs/", name, ".json: '", setting.key(), "' is not a setting. Use the names of its ",
                             "family's Config in src/hub/presets."));
    }
    settings[setting.key()] = setting.value();
  }
  return settings.get<Settings>();
}

}  // namespace

std::vector<std::string> names() {
  const nlohmann::json presets = all_presets();
  std::vector<std::string> result;
  for (const auto& preset : presets.items()) result.push_back(preset.key());
  return result;
}

weights::AnyModel random_model(const std::string& name) {
  if (name.starts_with("stylegan2-")) {
    const weights::StyleGan2Architecture architecture = plan_stylegan2(read_config<StyleGan2Config>(name));
    return weights::StyleGan2Model{"random:" + name, architecture, random_weights(architecture)};
  }
  const Plan plan = make_plan(read_config<Config>(name));
  checkpoint::Arrays tensors = random_weights(plan.architecture);
  tensors.insert(plan.filters.begin(), plan.filters.end());
  return weights::StyleGan3Model{"random:" + name, plan.architecture, std::move(tensors)};
}

}  // namespace gan::presets
