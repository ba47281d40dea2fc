#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>

#include "hub/presets/layer_plan.h"
#include "pipelines/convert/targets.h"
#include "weights/activations.h"
#include "weights/checks.h"
#include "weights/resample_filter.h"
#include "weights_convert/module_reader.h"
#include "weights_convert/stylegan2/architecture.h"

namespace gan::convert {
namespace {

void require_for_nvidia(bool holds, const auto&... instead) {
  if (holds) return;
  throw checkpoint::ContentError("NVIDIA's generator cannot represent this model: ", instead...,
                                 ". Keep the checkpoint, or leave --to out to convert it for gan-generate.");
}

/// The keyword arguments of a Python call.
class Arguments {
 public:
  void add(std::string_view name, const auto& value) { parts_.push_back(concat(name, "=", literal(value))); }

  template <typename Value>
  void add_unless(std::string_view name, const Value& value, const std::type_identity_t<Value>& by_default) {
    if (value != by_default) add(name, value);
  }

  void add_dict(std::string_view name, const Arguments& entries) {
    parts_.push_back(concat(name, "=", entries.call("dict")));
  }

  std::string call(std::string_view function) const { return concat(function, "(", join(parts_, ", "), ")"); }

 private:
  static std::string literal(bool value) { return value ? "True" : "False"; }
  static std::string literal(int64_t value) { return std::to_string(value); }
  static std::string literal(double value) { return decimal(value); }
  static std::string literal(std::optional<double> value) { return value ? decimal(*value) : "None"; }
  static std::string literal(const std::string& value) { return concat("'", value, "'"); }
  static std::string literal(const std::vector<double>& values) { return concat("[", join(values, ", "), "]"); }

  std::vector<std::string> parts_;
};

/// The arguments that both families' generators start with.
Arguments first_arguments(const auto& model) {
  const weights::Mapping& mapping = model.architecture.mapping;
  const auto [width, height, channels] = picture_shape(model);
  require_for_nvidia(width == height, "its pictures are ", width, "x", height, ", not square");
  Arguments arguments;
  arguments.add("z_dim", mapping.z_dim);
  arguments.add("c_dim", mapping.c_dim);
  arguments.add("w_dim", mapping.w_dim);
  arguments.add("img_resolution", width);
  arguments.add("img_channels", channels);
  return arguments;
}

Arguments mapping_arguments(const weights::Mapping& mapping) {
  const weights::DenseLayer& first = mapping.layers.front();
  const auto has_gains = [](const weights::DenseLayer& layer, double multiplier) {
    return is_near(layer.bias_gain, multiplier) &&
           is_near(layer.weight_gain * std::sqrt(layer.in_features), multiplier);
  };
  for (const weights::DenseLayer& layer : mapping.layers) {
    require_for_nvidia(has_gains(layer, first.bias_gain) && layer.activation == first.activation &&
                           (&layer == &mapping.layers.back() || layer.out_features == first.out_features),
                       "its mapping's layers differ in width, gain or activation");
  }
  require_for_nvidia(!mapping.embed || (has_gains(*mapping.embed, 1) && mapping.embed->activation == "linear"),
                     "its embedding of classes has an activation or gains of its own");
  Arguments arguments;
  arguments.add("num_layers", static_cast<int64_t>(mapping.layers.size()));
  arguments.add_unless("lr_multiplier", first.bias_gain, kUsualLrMultiplier);
  arguments.add_unless("activation", first.activation, "lrelu");
  arguments.add_unless("layer_features", first.out_features, mapping.w_dim);
  if (mapping.embed) arguments.add_unless("embed_features", mapping.embed->out_features, mapping.w_dim);
  return arguments;
}

void add_widths(const weights::StyleGan2Architecture& architecture, Arguments& arguments) {
  constexpr int64_t kUsualBase = 32768;
  const int64_t widest = architecture.blocks.front().channels;
  const auto fits = [&](int64_t base) {
    return std::ranges::all_of(architecture.blocks, [&](const weights::StyleGan2Block& block) {
      return block.channels == std::min(base / (4 << (&block - architecture.blocks.data())), widest);
    });
  };
  // A width is rounded down, so the base is the least that gives each block as many channels as it has.
  int64_t base = 0;
  std::vector<int64_t> widths;
  for (const weights::StyleGan2Block& block : architecture.blocks) {
    base = std::max(base, block.channels * (4 << widths.size()));
    widths.push_back(block.channels);
  }
  require_for_nvidia(fits(base), "no channel_base and channel_max give its widths, ", checkpoint::list_text(widths));
  arguments.add("channel_base", fits(kUsualBase) ? kUsualBase : base);
  arguments.add("channel_max", widest);
}

void add_layer_settings(weights::StyleGan2Architecture& architecture, Arguments& arguments) {
  const weights::StyleGan2Layer& first = architecture.blocks.front().conv1;
  for (const FeatureLayer& layer : feature_layers(architecture)) {
    const weights::StyleGan2Layer& own = *layer.settings;
    require_for_nvidia(own.noise == first.noise && own.activation == first.activation &&
                           own.conv_clamp == first.conv_clamp &&
                           is_near(own.gain, *weights::default_gain(own.activation)),
                       layer.module, " has noise, an activation, a gain or a clamp of its own");
  }
  for (const weights::StyleGan2Block& block : architecture.blocks) {
    require_for_nvidia((!block.torgb || block.torgb->conv_clamp == first.conv_clamp) &&
                           (!block.conv0 || block.filter_taps == architecture.blocks.back().filter_taps),
                       "its blocks differ in their clamps or their filters' lengths");
  }
  arguments.add_unless("architecture", std::string(connections_name(architecture.connections)), "skip");
  arguments.add_unless("activation", first.activation, "lrelu");
  arguments.add_unless("use_noise", first.noise, true);
  arguments.add("conv_clamp", first.conv_clamp);
  if (!first.conv_clamp) arguments.add("num_fp16_res", int64_t{0});
}

/// The taps along one axis of a filter that is their outer product.
std::vector<double> taps_of(const checkpoint::Array& filter) {
  std::vector<double> taps;
  for (const float* row = filter.data.get(); std::ssize(taps) < filter.shape[0]; row += filter.shape[1]) {
    taps.push_back(std::accumulate(row, row + filter.shape[1], 0.0));
  }
  return taps;
}

/// The class keeps a filter of 8 taps or more as one axis.
checkpoint::Array stored_filter(const checkpoint::Array& filter) {
  constexpr int64_t kSeparableFrom = 8;
  if (filter.shape[0] < kSeparableFrom) return filter;
  const std::vector<double> taps = taps_of(filter);
  require_for_nvidia(std::ranges::equal(weights::resample_filter(taps).values(), filter.values(),
                                        [](float product, float tap) { return std::abs(product - tap) < 1e-6; }),
                     "its filter is long, and not separable");
  return checkpoint::make_array({filter.shape[0]}, {taps.begin(), taps.end()});
}

/// Adds the copies of its filter that each block and its layers hold. `conv1` never uses its own, which has the usual
/// taps.
void add_filters(const weights::StyleGan2Model& model, checkpoint::Arrays& stored, Arguments& arguments) {
  const checkpoint::Array usual = weights::resample_filter(weights::kUsualResampleTaps);
  const size_t blocks = model.architecture.blocks.size();
  const auto filter_of = [&](size_t index) {
    return blocks == 1 ? usual
                       : model.tensors.at(stylegan2::block_module(std::max<size_t>(index, 1)) + ".resample_filter");
  };
  for (size_t index = 0; index < blocks; ++index) {
    const std::string block = stylegan2::block_module(index);
    const checkpoint::Array filter = stored[block + ".resample_filter"] = stored_filter(filter_of(index));
    stored[block + ".conv1.resample_filter"] = usual;
    for (const char* layer : {".conv0", ".skip"}) {
      if (stored.contains(block + layer + ".weight")) stored[block + layer + ".resample_filter"] = filter;
    }
  }
  arguments.add_unless("resample_filter", taps_of(filter_of(0)), taps_of(usual));
}

bool has_plan(const weights::StyleGan3Architecture& architecture, const presets::Config& config) {
  const auto geometry = [](const weights::StyleGan3Layer& layer) {
    return std::tie(layer.name, layer.kernel, layer.up, layer.down, layer.up_taps, layer.down_taps, layer.radial,
                    layer.padding);
  };
  return std::ranges::equal(presets::make_plan(config).architecture.layers, architecture.layers, {}, geometry,
                            geometry);
}

/// Searches for the settings from which these layers follow, among those with the usual stopbands.
std::optional<presets::Config> find_config(const weights::StyleGan3Architecture& architecture) {
  const std::vector<weights::StyleGan3Layer>& layers = architecture.layers;
  const weights::StyleGan3Layer& first = layers.front();
  presets::Config config{
      .resolution = architecture.resolution(),
      .image_channels = architecture.image_channels(),
      .conv_kernel = first.kernel,
      .channel_max = first.out_channels,
      .radial_filters = first.radial,
      .num_layers = std::ssize(layers) - 1,
      .first_cutoff = architecture.input.bandwidth,
      .margin_size = (architecture.input.size.width - std::llround(architecture.input.sampling_rate)) / 2,
      .lrelu_upsampling = first.down};
  if (first.down > 1) config.filter_size = std::max<int64_t>(first.down_taps / first.down, 1);
  const auto base = static_cast<uint64_t>(layers.back().in_channels * config.resolution);
  for (const int64_t critical : {2, 1, 0, 3, 4}) {
    for (const uint64_t candidate : {std::bit_ceil(base), std::bit_floor(base), base}) {
      config.num_critical = critical;
      config.channel_base = static_cast<int64_t>(candidate);
      if (critical < config.num_layers && has_plan(architecture, config)) return config;
    }
  }
  return std::nullopt;
}

void add_config(const presets::Config& config, Arguments& arguments) {
  const presets::Config usual;
  arguments.add("channel_base", config.channel_base);
  arguments.add("channel_max", config.channel_max);
  arguments.add_unless("num_layers", config.num_layers, usual.num_layers);
  arguments.add_unless("num_critical", config.num_critical, usual.num_critical);
  arguments.add_unless("margin_size", config.margin_size, usual.margin_size);
  arguments.add_unless("conv_kernel", config.conv_kernel, usual.conv_kernel);
  arguments.add_unless("filter_size", config.filter_size, usual.filter_size);
  arguments.add_unless("lrelu_upsampling", config.lrelu_upsampling, usual.lrelu_upsampling);
  arguments.add_unless("use_radial_filters", config.radial_filters, usual.radial_filters);
}

}  // namespace

Export for_nvidia(weights::StyleGan2Model model) {
  Arguments arguments = first_arguments(model), mapping = mapping_arguments(model.architecture.mapping);
  require_for_nvidia(model.architecture.const_width == 4, "it grows from a constant that is not 4x4");
  if (!model.tensors.contains(weights::kMeanLatent)) mapping.add("w_avg_beta", std::optional<double>());
  arguments.add_dict("mapping_kwargs", mapping);
  add_widths(model.architecture, arguments);
  add_layer_settings(model.architecture, arguments);
  for (const FeatureLayer& layer : feature_layers(model.architecture)) {
    set_epsilon(layer, weights::StyleGan2Layer().epsilon, model.tensors);
  }
  Export result{model, {model.tensors}};
  add_filters(model, result.content.tensors, arguments);
  result.constructor = arguments.call("networks_stylegan2.Generator");
  return result;
}

Export for_nvidia(const weights::StyleGan3Model& model) {
  const weights::StyleGan3Architecture& architecture = model.architecture;
  const weights::Mapping& mapping = architecture.mapping;
  const presets::Config usual;
  Arguments arguments = first_arguments(model);
  arguments.add_dict("mapping_kwargs", mapping_arguments(mapping));
  require_for_nvidia(mapping.layers.front().activation == "lrelu" &&
                         mapping.layers.front().out_features == mapping.w_dim &&
                         (!mapping.embed || mapping.embed->out_features == mapping.w_dim),
                     "its mapping has widths or an activation of its own");
  require_for_nvidia(model.tensors.contains(weights::kMeanLatent), "it has no ", weights::kMeanLatent);
  const std::optional<double> clamp = architecture.layers.front().conv_clamp;
  for (const weights::StyleGan3Layer& layer : architecture.layers) {
    require_for_nvidia(
        layer.conv_clamp == clamp && layer.padding == centred_padding(layer) && layer.in_size.is_square(), layer.name,
        " has a clamp, a padding or a shape of its own");
  }

  Export result{model, {model.tensors}};
  result.content.tensors["synthesis.input.transform"] = checkpoint::make_array({3, 3}, {1, 0, 0, 0, 1, 0, 0, 0, 1});
  if (const std::optional<presets::Config> config = find_config(architecture)) {
    add_config(*config, arguments);
  } else {
    result.warnings.emplace_back(
        "This model's layers do not follow from the usual settings. Give the constructor also those that it was "
        "trained with, such as channel_base and first_stopband.");
  }
  arguments.add_unless("first_cutoff", architecture.input.bandwidth, usual.first_cutoff);
  arguments.add_unless("output_scale", architecture.output_scale, usual.output_scale);
  arguments.add_unless("conv_clamp", clamp, usual.conv_clamp);
  if (!clamp) arguments.add("num_fp16_res", int64_t{0});
  result.constructor = arguments.call("networks_stylegan3.Generator");
  return result;
}

}  // namespace gan::convert
