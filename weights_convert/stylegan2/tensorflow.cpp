#include <algorithm>
#include <array>
#include <charconv>

#include "base/log.h"
#include "weights/resample_filter.h"
#include "weights_convert/stylegan2/architecture.h"
#include "weights_convert/stylegan2/dialects.h"
#include "weights_convert/stylegan2/foreign_tensors.h"
#include "weights_convert/stylegan2/tensorflow_layout.h"

namespace gan::convert::stylegan2 {
namespace {

using checkpoint::Array;

constexpr auto kKnownOptions = std::to_array<std::string_view>(
    {// These are read.
     "resample_kernel", "conv_clamp", "nonlinearity", "mapping_nonlinearity", "mapping_lrmul", "use_noise",
     // These repeat the shapes, or do not change the picture.
     "resolution", "num_channels", "label_size", "latent_size", "dlatent_size", "fmap_base", "fmap_max", "architecture",
     "mapping_layers", "mapping_fmaps", "label_fmaps", "w_avg_beta", "truncation_psi", "truncation_cutoff",
     "style_mixing_prob", "structure", "conditioning", "fused_modconv", "num_fp16_res"});

void warn_of_unknown_options(const checkpoint::Value& options) {
  constexpr size_t kMostNamed = 12;
  std::vector<std::string> unknown;
  for (const auto& [key, value] : options.entries()) {
    if (std::ranges::count(kKnownOptions, key) == 0 && unknown.size() < kMostNamed) {
      unknown.push_back(checkpoint::excerpt(key));
    }
  }
  if (unknown.empty()) return;
  log::warning(concat("This model has options that are not known, and are ignored: ", join(unknown, ", "),
                      ". Its sizes come from its weights."));
}

/// The blocks' variable scopes, such as "synthesis/8x8/", smallest first. Forks with a constant that is not square name
/// them "8x12" or "8x8".
std::vector<std::string> block_scopes(const NamedValues& variables) {
  constexpr std::string_view kComponent = "synthesis/";
  std::map<int64_t, std::string> by_size;
  for (const auto& [name, value] : variables) {
    const size_t slash = name.find('/', kComponent.size());
    if (!name.starts_with(kComponent) || slash == std::string::npos) continue;
    int64_t size = 0;
    if (*std::from_chars(&name[kComponent.size()], &name[slash], size).ptr == 'x') {
      by_size.emplace(size, name.substr(0, slash + 1));
    }
  }
  std::vector<std::string> scopes;
  for (const auto& [size, scope] : by_size) {
    if (scopes.size() > weights::kMaxBlocks) break;  // One too many is enough to have the model refused.
    scopes.push_back(scope);
  }
  return scopes;
}

class Translator {
 public:
  Translator(ForeignTensors variables, const Attributes& options)
      : variables_(std::move(variables)), use_noise_(options.integer("use_noise") != 0) {
    const std::optional<std::vector<double>> taps = options.numbers("resample_kernel");
    filter_ = taps ? weights::resample_filter(*taps) : weights::resample_filter(weights::kUsualResampleTaps);
  }

  checkpoint::Arrays translate() && {
    variables_.drop("lod");
    add_mapping();
    const std::vector<std::string> scopes = block_scopes(variables_.left());
    for (size_t index = 0; index < scopes.size(); ++index) add_block(index, scopes[index]);
    variables_.require_none_left();
    return std::move(tensors_);
  }

 private:
  void add_dense(const std::string& module, const std::string& scope) {
    tensors_[module + ".weight"] = variables_.take(scope + "weight", 2, dense_order);
    tensors_[module + ".bias"] = variables_.take(scope + "bias", 1);
  }

  void add_mapping() {
    if (variables_.has("dlatent_avg")) tensors_[weights::kMeanLatent] = variables_.take("dlatent_avg", 1);
    if (variables_.has("mapping/LabelEmbed/weight")) add_dense("mapping.embed", "mapping/LabelEmbed/");
    for (int index = 0; variables_.has(concat("mapping/Dense", index, "/weight")); ++index) {
      add_dense(concat("mapping.fc", index), concat("mapping/Dense", index, "/"));
    }
  }

  void add_modulated(const std::string& module, const std::string& scope, const ForeignTensors::Change& order) {
    tensors_[module + ".weight"] = variables_.take(scope + "weight", 4, order);
    tensors_[module + ".bias"] = variables_.take(scope + "bias", 1);
    tensors_[module + ".affine.weight"] = variables_.take(scope + "mod_weight", 2, dense_order);
    tensors_[module + ".affine.bias"] = variables_.take(scope + "mod_bias", 1, plus_one);
  }

  /// Even layers are `conv1`, and odd ones `conv0`.
  void add_layer(size_t layer, const std::string& module, const std::string& scope) {
    add_modulated(module, scope, layer % 2 == 0 ? conv_order : flipped_conv_order);
    const std::string noise = concat("synthesis/noise", layer);
    if (use_noise_) {
      tensors_[module + ".noise_strength"] = variables_.take(scope + "noise_strength", 0);
      tensors_[module + ".noise_const"] = variables_.take_squeezed(noise, 2, 2);
    } else {
      variables_.drop(scope + "noise_strength");
      variables_.drop(noise);
    }
  }

  void add_block(size_t index, const std::string& scope) {
    const std::string block = block_module(index);
    if (index == 0) {
      tensors_[block + ".const"] = variables_.take_squeezed(scope + "Const/const", 1, 3);
    } else {
      tensors_[block + ".resample_filter"] = filter_;
      add_layer(2 * index - 1, block + ".conv0", scope + "Conv0_up/");
    }
    add_layer(2 * index, block + ".conv1", scope + (index == 0 ? "Conv/" : "Conv1/"));
    if (variables_.has(scope + "ToRGB/weight")) add_modulated(block + ".torgb", scope + "ToRGB/", conv_order);
    if (variables_.has(scope + "Skip/weight")) {
      tensors_[block + ".skip.weight"] = variables_.take(scope + "Skip/weight", 4, conv_order);
    }
  }

  ForeignTensors variables_;
  bool use_noise_;
  Array filter_;
  checkpoint::Arrays tensors_;
};

}  // namespace

weights::StyleGan2Model read_tensorflow(checkpoint::Checkpoint& checkpoint, const Network& network) {
  const checkpoint::Value& static_kwargs = network.tensorflow->entry("static_kwargs");
  const Attributes options(checkpoint, &static_kwargs, "static_kwargs");
  const Assumptions assumed = {.lr_multiplier = options.number("mapping_lrmul").value_or(kUsualLrMultiplier),
                               .mapping_activation = options.text("mapping_nonlinearity").value_or("lrelu"),
                               .activation = options.text("nonlinearity").value_or("lrelu"),
                               .conv_clamp = options.clamp(std::nullopt)};
  weights::StyleGan2Model model;
  model.tensors = Translator({checkpoint, network.tensors}, options).translate();
  model.architecture = read_architecture(checkpoint, network, model.tensors, assumed);
  weights::check_tensors(model.architecture, model.tensors, kForkOrDamage);
  warn_of_unknown_options(static_kwargs);
  return model;
}

}  // namespace gan::convert::stylegan2
