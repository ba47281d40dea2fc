#include "hub/presets/layer_plan.h"

#include <algorithm>

#include "base/text.h"
#include "hub/presets/filter_design.h"

namespace gan::presets {
namespace {

/// The signal between two layers.
struct Signal {
  double cutoff, half_width;
  int64_t rate, size, channels;
};

/// The output signal of layer `index`. Cutoff and stopband grow geometrically until the critically sampled layers.
Signal output_of(const Config& config, int64_t index) {
  const auto resolution = static_cast<double>(config.resolution);
  const double progress =
      std::min(static_cast<double>(index) / static_cast<double>(config.num_layers - config.num_critical), 1.0);
  const auto grown = [&](double first, double last) { return first * std::pow(last / first, progress); };
  const double cutoff = grown(config.first_cutoff, resolution / 2);
  const double stopband = grown(config.first_stopband, resolution / 2 * config.last_stopband_rel);
  const double rate = std::exp2(std::ceil(std::log2(std::min(2 * stopband, resolution))));
  const int64_t channels = std::llrint(static_cast<double>(config.channel_base) / 2 / cutoff);  // Halves go to even.
  return {
      .cutoff = cutoff,
      .half_width = std::max(stopband, rate / 2) - cutoff,
      .rate = std::llround(rate),
      .size = index >= config.num_layers - 1 ? config.resolution : std::llround(rate) + 2 * config.margin_size,
      .channels = index == config.num_layers ? config.image_channels : std::min(channels, config.channel_max),
  };
}

/// Gives `layer` its resampling around the activation, and adds the filters for it to `filters`.
void plan_resampling(const Config& config, const Signal& in, const Signal& out, weights::StyleGan3Layer& layer,
                     checkpoint::Arrays& filters) {
  const int64_t inner_rate = config.lrelu_upsampling * std::max(in.rate, out.rate);
  const auto low_pass = [&](const Signal& signal, int64_t taps) {
    return LowPass{taps, signal.cutoff, signal.half_width, static_cast<double>(inner_rate)};
  };
  const std::string prefix = "synthesis." + layer.name;
  layer.up = inner_rate / in.rate;
  layer.down = inner_rate / out.rate;
  if (layer.up > 1) {
    layer.up_taps = config.filter_size * layer.up;
    filters[prefix + ".up_filter"] = separable_filter(low_pass(in, layer.up_taps));
  }
  if (layer.down > 1) {
    layer.down_taps = config.filter_size * layer.down;
    const auto design = layer.radial ? radial_filter : separable_filter;
    filters[prefix + ".down_filter"] = design(low_pass(out, layer.down_taps));
  }
  layer.padding = weights::centred_padding(layer);
}

void add_layer(const Config& config, int64_t index, Plan& plan) {
  const Signal in = output_of(config, std::max<int64_t>(index - 1, 0));
  const Signal out = output_of(config, index);
  weights::StyleGan3Layer layer;
  layer.name = concat("L", index, "_", out.size, "_", out.channels);
  layer.in_channels = in.channels;
  layer.out_channels = out.channels;
  layer.in_size = in.size;
  layer.out_size = out.size;
  layer.conv_clamp = config.conv_clamp;
  if (index < config.num_layers) {
    layer.kernel = config.conv_kernel;
    layer.radial = config.radial_filters && index < config.num_layers - config.num_critical;
    plan_resampling(config, in, out, layer, plan.filters);
  }
  plan.architecture.layers.push_back(layer);
}

}  // namespace

weights::Mapping plan_mapping(int64_t z_dim, int64_t w_dim, int64_t layers) {
  constexpr double kLearningRateMultiplier = 0.01;
  weights::Mapping mapping;
  mapping.z_dim = z_dim;
  mapping.w_dim = w_dim;
  for (int64_t i = 0; i < layers; ++i) {
    const int64_t in_features = i == 0 ? z_dim : w_dim;
    mapping.layers.push_back({.in_features = in_features,
                              .out_features = w_dim,
                              .weight_gain = kLearningRateMultiplier / std::sqrt(in_features),
                              .bias_gain = kLearningRateMultiplier,
                              .activation = "lrelu"});
  }
  return mapping;
}

Plan make_plan(const Config& config) {
  const Signal first = output_of(config, 0);
  Plan plan;
  plan.architecture.mapping = plan_mapping(config.z_dim, config.w_dim, config.mapping_layers);
  plan.architecture.input = {.channels = first.channels,
                             .size = first.size,
                             .sampling_rate = static_cast<double>(first.rate),
                             .bandwidth = first.cutoff};
  plan.architecture.output_scale = config.output_scale;
  for (int64_t index = 0; index <= config.num_layers; ++index) add_layer(config, index, plan);
  return plan;
}

}  // namespace gan::presets
