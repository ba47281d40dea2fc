#include <algorithm>
#include <cmath>
#include <numbers>

#include "pipelines/convert/targets.h"
#include "weights/checks.h"
#include "weights_convert/module_reader.h"
#include "weights_convert/stylegan2/rosinality_names.h"

namespace gan::convert {
namespace {

void require_for_rosinality(bool holds, const auto&... instead) {
  if (holds) return;
  throw checkpoint::ContentError("rosinality's generator cannot represent this model: ", instead...,
                                 ". Try --to state-dict, for NVIDIA's code.");
}

void check_for_rosinality(const weights::StyleGan2Architecture& architecture) {
  const weights::Mapping& mapping = architecture.mapping;
  require_for_rosinality(mapping.c_dim == 0, "it has ", mapping.c_dim, " classes");
  require_for_rosinality(architecture.connections == weights::Connections::kSkip, "its connections are ",
                         connections_name(architecture.connections), ", not skip");
  require_for_rosinality(architecture.image_channels == 3, "its pictures have ",
                         counted(architecture.image_channels, "channel"), ", not 3");
  require_for_rosinality(architecture.const_height == 4 && architecture.const_width == 4, "its pictures are ",
                         architecture.width(), "x", architecture.height(), ", not a square that grows from 4x4");
  for (const weights::DenseLayer& layer : mapping.layers) {
    require_for_rosinality(layer.in_features == mapping.w_dim, "its mapping takes ", layer.in_features, " numbers to ",
                           mapping.w_dim, ", and z and w must have one size throughout");
    require_for_rosinality(layer.activation == "lrelu", "its mapping's activation is ", layer.activation,
                           ", not lrelu");
  }
  for (const weights::StyleGan2Block& block : architecture.blocks) {
    require_for_rosinality(!block.conv0 || block.filter_taps == 4, "its filters have ", block.filter_taps,
                           " taps, not 4");
  }
}

/// Moves the mapping's gains into its tensors, so that the class's default `lr_mlp` is right.
void fold_gains(weights::StyleGan2Model& model) {
  for (size_t index = 0; weights::DenseLayer& layer : model.architecture.mapping.layers) {
    const auto fold = [&](const char* part, double& gain, double wanted) {
      checkpoint::Array& tensor = model.tensors.at(concat("mapping.fc", index, part));
      if (!is_near(gain, wanted)) tensor = scaled(tensor, gain / wanted);
      gain = wanted;
    };
    fold(".weight", layer.weight_gain, kUsualLrMultiplier / std::sqrt(layer.in_features));
    fold(".bias", layer.bias_gain, kUsualLrMultiplier);
    ++index;
  }
}

/// The class has noise in every layer, so a layer without it gets noise of strength 0.
void add_silent_noise(const FeatureLayer& layer, checkpoint::Arrays& tensors) {
  layer.settings->noise = true;
  tensors[layer.module + ".noise_strength"] = checkpoint::make_array({}, {0});
  tensors[layer.module + ".noise_const"] =
      checkpoint::make_array({layer.side, layer.side}, std::vector<float>(layer.side * layer.side));
}

/// The usual clamp only guards float16, and is dropped with a warning. A lower one is part of the picture.
void drop_clamps(weights::StyleGan2Architecture& architecture, std::vector<std::string>& warnings) {
  std::vector<double> clamps;
  const auto drop = [&](std::optional<double>& clamp) {
    if (clamp) clamps.push_back(*clamp);
    clamp.reset();
  };
  for (const FeatureLayer& layer : feature_layers(architecture)) drop(layer.settings->conv_clamp);
  for (weights::StyleGan2Block& block : architecture.blocks) drop(block.torgb->conv_clamp);
  if (clamps.empty()) return;
  const double lowest = std::ranges::min(clamps);
  if (lowest < kUsualConvClamp) {
    throw checkpoint::ContentError(
        "rosinality's generator has no clamp, and would draw other pictures without this model's conv_clamp of ",
        lowest, ". Use --to state-dict, or accept that with --set conv_clamp=none.");
  }
  warnings.push_back(
      concat("rosinality's generator has no clamp, so a picture differs there if its activations reach ", lowest, "."));
}

/// The class's widths are 512 up to 32 pixels, and from there on follow from its `channel_multiplier`.
std::string rosinality_constructor(const weights::StyleGan2Architecture& architecture,
                                   std::vector<std::string>& warnings) {
  constexpr int64_t kWidest = 512, kLastWidest = 32, kBase = 16384, kLargest = 1024;
  const int64_t size = architecture.width();
  const int64_t multiplier = size <= kLastWidest ? 2 : architecture.blocks.back().channels * size / kBase;
  bool fits = size <= kLargest;
  std::vector<std::string> widths;
  for (int64_t side = 4; const weights::StyleGan2Block& block : architecture.blocks) {
    fits = fits && block.channels == (side <= kLastWidest ? kWidest : kBase / side * multiplier);
    widths.push_back(concat(side, ": ", block.channels));
    side *= 2;
  }
  if (!fits) {
    warnings.push_back(concat(
        "No channel_multiplier gives this model's widths. It loads once `self.channels` in rosinality's Generator is {",
        join(widths, ", "), "}."));
  }
  return concat("Generator(size=", size, ", style_dim=", architecture.mapping.w_dim,
                ", n_mlp=", architecture.mapping.layers.size(), fits ? concat(", channel_multiplier=", multiplier) : "",
                ")");
}

checkpoint::Arrays renamed_for_rosinality(const weights::StyleGan2Model& model) {
  using enum stylegan2::Renaming::Kind;
  checkpoint::Arrays theirs;
  for (const stylegan2::Renaming& name :
       renamings(stylegan2::kRosinality, model.architecture.mapping.layers.size(), model.architecture.blocks.size())) {
    checkpoint::Array& tensor = theirs[name.theirs] = model.tensors.at(name.ours);
    if (name.kind == kFilter) tensor = scaled(tensor, stylegan2::kFilterGain);
    tensor.shape.resize(name.axes, 1);
    tensor.shape.insert(tensor.shape.begin(), name.unit_axes, 1);
  }
  return theirs;
}

}  // namespace

Export for_rosinality(weights::StyleGan2Model model) {
  check_for_rosinality(model.architecture);
  for (const FeatureLayer& layer : feature_layers(model.architecture)) {
    const weights::StyleGan2Layer& settings = *layer.settings;
    require_for_rosinality(settings.activation == "lrelu" && is_near(settings.gain, std::numbers::sqrt2), layer.module,
                           " has ", settings.activation, " with a gain of ", settings.gain, ", not the usual lrelu");
    if (!settings.noise) add_silent_noise(layer, model.tensors);
    set_epsilon(layer, weights::StyleGan2Layer().epsilon * static_cast<double>(layer.fan_in), model.tensors);
  }
  fold_gains(model);

  Export result;
  drop_clamps(model.architecture, result.warnings);
  result.constructor = rosinality_constructor(model.architecture, result.warnings);
  result.content.state_dicts["g_ema"] = renamed_for_rosinality(model);
  if (model.tensors.contains(weights::kMeanLatent)) {
    result.content.tensors["latent_avg"] = model.tensors.at(weights::kMeanLatent);
  }
  result.model = std::move(model);
  return result;
}

}  // namespace gan::convert
