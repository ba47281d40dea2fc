#include "hub/presets/stylegan2_plan.h"

#include <algorithm>
#include <numbers>

#include "hub/presets/layer_plan.h"
#include "weights/resample_filter.h"

namespace gan::presets {

weights::StyleGan2Architecture plan_stylegan2(const StyleGan2Config& config) {
  weights::StyleGan2Layer layer;
  layer.gain = std::numbers::sqrt2;
  weights::StyleGan2Architecture architecture;
  architecture.mapping = plan_mapping(config.z_dim, config.w_dim, config.mapping_layers);
  architecture.image_channels = config.image_channels;
  for (int64_t size = architecture.const_width; size <= config.resolution; size *= 2) {
    const bool doubles = !architecture.blocks.empty();
    architecture.blocks.push_back({.channels = std::min(config.channel_base / size, config.channel_max),
                                   .filter_taps = doubles ? std::ssize(weights::kUsualResampleTaps) : 0,
                                   .conv0 = doubles ? std::optional(layer) : std::nullopt,
                                   .conv1 = layer,
                                   .torgb = weights::StyleGan2Rgb()});
  }
  return architecture;
}

}  // namespace gan::presets
