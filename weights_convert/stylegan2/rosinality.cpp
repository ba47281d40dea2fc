#include <algorithm>
#include <span>

#include "base/log.h"
#include "base/numpy_random.h"
#include "weights_convert/stylegan2/architecture.h"
#include "weights_convert/stylegan2/dialects.h"
#include "weights_convert/stylegan2/foreign_tensors.h"
#include "weights_convert/stylegan2/mean_latent.h"

namespace gan::convert::stylegan2 {
namespace {

using checkpoint::Array;
using checkpoint::Arrays;

/// Removes the gain of 4, for 2x upsampling on both axes, that rosinality's stored filters include.
Array without_gain(const Array& filter) {
  std::vector<float> taps;
  for (const float tap : filter.values()) taps.push_back(tap / 4);
  return checkpoint::make_array(filter.shape, std::move(taps));
}

class Translator {
 public:
  explicit Translator(ForeignTensors stored) : stored_(std::move(stored)) {}

  Arrays translate() && {
    stored_.drop("latent_avg");
    // `style.0` is the normalisation.
    for (int index = 0; stored_.has(concat("style.", index + 1, ".weight")); ++index) {
      add_dense(concat("mapping.fc", index), concat("style.", index + 1));
    }
    tensors_["synthesis.b4.const"] = stored_.take_squeezed("input.input", 1, 3);
    add_layer(0, "synthesis.b4.conv1", "conv1");
    add_rgb("synthesis.b4.torgb", "to_rgb1");
    for (size_t index = 1; index <= weights::kMaxBlocks && stored_.has(concat("to_rgbs.", index - 1, ".bias"));
         ++index) {
      add_block(index);
    }
    stored_.require_none_left();
    return std::move(tensors_);
  }

 private:
  void add_dense(const std::string& module, const std::string& source) {
    tensors_[module + ".weight"] = stored_.take(source + ".weight", 2);
    tensors_[module + ".bias"] = stored_.take(source + ".bias", 1);
  }

  void add_modulated(const std::string& module, const std::string& source) {
    tensors_[module + ".weight"] = stored_.take_squeezed(source + ".conv.weight", 1, 4);
    add_dense(module + ".affine", source + ".conv.modulation");
  }

  void add_layer(size_t layer, const std::string& module, const std::string& source) {
    add_modulated(module, source);
    tensors_[module + ".bias"] = stored_.take(source + ".activate.bias", 1);
    tensors_[module + ".noise_strength"] = stored_.take_squeezed(source + ".noise.weight", 1, 0);
    const std::string noise = concat("noises.noise_", layer);
    if (stored_.has(noise)) tensors_[module + ".noise_const"] = stored_.take_squeezed(noise, 2, 2);
  }

  void add_rgb(const std::string& module, const std::string& source) {
    add_modulated(module, source);
    const Array bias = stored_.take_squeezed(source + ".bias", 1, 3);
    tensors_[module + ".bias"] = {{bias.size()}, bias.data};
  }

  void add_block(size_t index) {
    const std::string block = block_module(index);
    const std::string doubling = concat("convs.", 2 * index - 2);
    const std::string rgb = concat("to_rgbs.", index - 1);
    add_layer(2 * index - 1, block + ".conv0", doubling);
    add_layer(2 * index, block + ".conv1", concat("convs.", 2 * index - 1));
    add_rgb(block + ".torgb", rgb);
    const Array filter = stored_.take(doubling + ".conv.blur.kernel", 2, without_gain);
    if (!std::ranges::equal(filter.values(), stored_.take(rgb + ".upsample.kernel", 2, without_gain).values())) {
      throw fork_or_damage(doubling, " and ", rgb, " have different filters");
    }
    tensors_[block + ".resample_filter"] = filter;
  }

  ForeignTensors stored_;
  Arrays tensors_;
};

/// Layer `j` gets `RandomState(j).randn(height, width)` if it has no noise. Returns whether it had none.
bool add_missing_noise(weights::StyleGan2Model& model, size_t layer, checkpoint::Budget& budget) {
  const size_t block = (layer + 1) / 2;
  const std::string name = block_module(block) + (layer % 2 == 0 ? ".conv1" : ".conv0") + ".noise_const";
  if (model.tensors.contains(name)) return false;
  const int64_t height = model.architecture.const_height << block;
  const int64_t width = model.architecture.const_width << block;
  budget.spend(height * width, sizeof(float));
  NumpyRandom random(layer);
  std::vector<float> noise(height * width);
  for (float& value : noise) value = static_cast<float>(random.normal());
  model.tensors[name] = checkpoint::make_array({height, width}, std::move(noise));
  return true;
}

/// Scales each demodulation epsilon by the fan-in, since rosinality divides the weights by its square root first.
void scale_epsilons(weights::StyleGan2Architecture& architecture) {
  int64_t in_channels = 0;
  for (weights::StyleGan2Block& block : architecture.blocks) {
    if (block.conv0) block.conv0->epsilon *= static_cast<double>(in_channels * 3 * 3);
    block.conv1.epsilon *= static_cast<double>(block.channels * 3 * 3);
    in_channels = block.channels;
  }
}

/// The checkpoint's mean latent `latent_avg`, if it is there as one row or as identical rows.
std::optional<Array> stored_mean(checkpoint::Checkpoint& checkpoint, const Network& network, int64_t w_dim) {
  const auto among_weights = network.tensors.find("latent_avg");
  const checkpoint::Value* stored = among_weights != network.tensors.end() ? among_weights->second : network.latent_avg;
  if (stored == nullptr) return std::nullopt;
  const Array rows = checkpoint::to_array(checkpoint.tensor(*stored));
  const std::span<const float> values = rows.values();
  const bool has_rows = !values.empty() && !rows.shape.empty() && rows.shape.back() == w_dim;
  if (has_rows && std::equal(values.begin() + w_dim, values.end(), values.begin())) return Array{{w_dim}, rows.data};
  log::warning("This model's latent_avg is not one latent, so its mean latent is computed instead.");
  return std::nullopt;
}

}  // namespace

weights::StyleGan2Model read_rosinality(checkpoint::Checkpoint& checkpoint, const Network& network,
                                        const Settings& settings) {
  weights::StyleGan2Model model;
  model.tensors = Translator({checkpoint, network.tensors}).translate();
  const Assumptions assumed = {.lr_multiplier = settings.lr_multiplier.value_or(kUsualLrMultiplier), .conv_clamp = {}};
  model.architecture = read_architecture(checkpoint, Network(), model.tensors, assumed);
  scale_epsilons(model.architecture);

  bool lacked_noise = false;
  for (int64_t layer = 0; layer + 1 < model.architecture.num_ws(); ++layer) {
    if (add_missing_noise(model, layer, checkpoint.budget())) lacked_noise = true;
  }
  const weights::Mapping& mapping = model.architecture.mapping;
  const std::optional<Array> mean = stored_mean(checkpoint, network, mapping.w_dim);
  if (mean) model.tensors[weights::kMeanLatent] = *mean;
  weights::check_tensors(model.architecture, model.tensors, kForkOrDamage);

  if (lacked_noise) log::info("This model stores no constant noise, so it is given noise from fixed seeds.");
  if (!mean) {
    if (const auto computed = mean_latent(mapping, model.tensors)) model.tensors[weights::kMeanLatent] = *computed;
  }
  return model;
}

}  // namespace gan::convert::stylegan2
