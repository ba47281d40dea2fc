#include "pipelines/presets/presets.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "pipelines/presets/layer_plan.h"
#include "pipelines/presets/random_weights.h"

namespace gan::embedded {
/// One JSON object that holds each file of configs/ under its name.
std::string_view presets();
}  // namespace gan::embedded

namespace gan::presets {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Config, resolution, image_channels, z_dim, w_dim, mapping_layers, conv_kernel,
                                   channel_base, channel_max, radial_filters, num_layers, num_critical, first_cutoff,
                                   first_stopband, last_stopband_rel, margin_size, filter_size, lrelu_upsampling,
                                   output_scale, conv_clamp)

namespace {

nlohmann::json all_presets() { return nlohmann::json::parse(embedded::presets()); }

Config read_config(const std::string& name) {
  const nlohmann::json presets = all_presets();
  if (!presets.contains(name)) {
    throw UserError(concat("random:", name, ": there is no such preset. Choose one of ", join(names(), ", "), "."));
  }
  nlohmann::json settings = Config();
  for (const auto& setting : presets.at(name).items()) {
    if (!settings.contains(setting.key())) {
      throw UserError(concat("configs/", name, ".json: '", setting.key(), "' is not a setting. Use the names in ",
                             "src/pipelines/presets/layer_plan.h."));
    }
    settings[setting.key()] = setting.value();
  }
  return settings.get<Config>();
}

}  // namespace

std::vector<std::string> names() {
  const nlohmann::json presets = all_presets();
  std::vector<std::string> result;
  for (const auto& preset : presets.items()) result.push_back(preset.key());
  return result;
}

weights::Model random_model(const std::string& name) {
  const Plan plan = make_plan(read_config(name));
  containers::Arrays tensors = random_weights(plan.architecture);
  tensors.insert(plan.filters.begin(), plan.filters.end());
  return {.origin = "random:" + name, .architecture = plan.architecture, .tensors = std::move(tensors)};
}

}  // namespace gan::presets
