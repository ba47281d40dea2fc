#include <algorithm>
#include <span>

#include "base/log.h"
#include "base/numpy_random.h"
#include "weights/resample_filter.h"
#include "weights_convert/stylegan2/architecture.h"
#include "weights_convert/stylegan2/dialects.h"
#include "weights_convert/stylegan2/foreign_tensors.h"
#include "weights_convert/stylegan2/mean_latent.h"
#include "weights_convert/stylegan2/rosinality_names.h"

namespace gan::convert::stylegan2 {
namespace {

using checkpoint::Array;
using checkpoint::Arrays;

/// Adds a block's filter, which its convolution and its ToRGB may each store.
void add_filter(ForeignTensors& stored, const Renaming& tensor, Arrays& tensors) {
  const Array filter =
      stored.take(tensor.theirs, tensor.axes, [](const Array& taps) { return scaled(taps, 1 / kFilterGain); });
  if (!std::ranges::equal(tensors.emplace(tensor.ours, filter).first->second.values(), filter.values())) {
    throw fork_or_damage(tensor.theirs, " and its block's convolution have different filters");
  }
}

Arrays translate(ForeignTensors stored) {
  using enum Renaming::Kind;
  const Spelling& spelling = stored.has(std::string(kBasicSr.constant)) ? kBasicSr : kRosinality;
  size_t mapping_layers = 1, blocks = 1;
  while (stored.has(concat(spelling.mapping, mapping_layers + 1, ".weight"))) ++mapping_layers;
  while (blocks <= weights::kMaxBlocks && stored.has(concat("to_rgbs.", blocks - 1, ".bias"))) ++blocks;

  Arrays tensors;
  for (const Renaming& tensor : renamings(spelling, mapping_layers, blocks)) {
    if ((tensor.kind == kNoise || tensor.kind == kFilter) && !stored.has(tensor.theirs)) continue;
    if (tensor.kind == kFilter) {
      add_filter(stored, tensor, tensors);
      continue;
    }
    Array& taken = tensors[tensor.ours] = stored.take_squeezed(tensor.theirs, tensor.unit_axes, tensor.axes);
    if (tensor.kind == kRgbBias) taken.shape = {taken.size()};
  }
  stored.require_none_left();
  for (size_t index = 1; index < blocks; ++index) {
    tensors.emplace(block_module(index) + ".resample_filter", weights::resample_filter(weights::kUsualResampleTaps));
  }
  return tensors;
}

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
  if (network.latent_avg == nullptr) return std::nullopt;
  const Array rows = checkpoint::to_array(checkpoint.tensor(*network.latent_avg));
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
  model.tensors = translate({checkpoint, network.tensors});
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
