#include "hub/presets/random_weights.h"

#include <numbers>
#include <string_view>

#include "base/text.h"
#include "weights/checks.h"
#include "weights/resample_filter.h"

namespace gan::presets {
namespace {

/// Approximately normal random numbers, far quicker than NumpyRandom: a benchmark starts by drawing over twenty
/// million.
class Noise {
 public:
  /// Seeds with the FNV-1a hash of `name`.
  explicit Noise(std::string_view name) {
    for (const unsigned char letter : name) state_ = (state_ ^ letter) * 0x100000001b3;
  }

  /// The sum of four uniform 16-bit numbers, with mean 0 and variance 1.
  float next() {
    constexpr int kMask = 0xffff;
    constexpr float kScale = std::numbers::sqrt3_v<float> / 0x10000;
    const uint64_t bits = split_mix();
    const auto sum = static_cast<int>((bits & kMask) + (bits >> 16 & kMask) + (bits >> 32 & kMask) + (bits >> 48));
    return static_cast<float>(sum - 2 * kMask) * kScale;
  }

 private:
  uint64_t split_mix() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  uint64_t state_ = 0xcbf29ce484222325;
};

struct Spread {
  float mean = 0, deviation = 1;
};

checkpoint::Array draw(std::string_view name, std::vector<int64_t> shape, Spread spread) {
  Noise noise(name);
  std::vector<float> values(checkpoint::Array{shape, nullptr}.size());
  for (float& value : values) value = spread.mean + spread.deviation * noise.next();
  return checkpoint::make_array(std::move(shape), std::move(values));
}

checkpoint::Arrays random_mapping(const weights::Mapping& mapping) {
  checkpoint::Arrays tensors;
  tensors[weights::kMeanLatent] = draw(weights::kMeanLatent, {mapping.w_dim}, {.deviation = 0.3F});
  for (int index = 0; const weights::DenseLayer& layer : mapping.layers) {
    const std::string weight = concat("mapping.fc", index, ".weight");
    const std::string bias = concat("mapping.fc", index++, ".bias");
    const auto unit = static_cast<float>(1 / layer.bias_gain);  // Undoes the learning rate multiplier.
    tensors[weight] = draw(weight, {layer.out_features, layer.in_features}, {.deviation = unit});
    tensors[bias] = draw(bias, {layer.out_features}, {.deviation = 0.1F * unit});
  }
  return tensors;
}

Spread stylegan2_spread(std::string_view name) {
  if (name.ends_with(".affine.weight")) return {.deviation = 0.5F};
  if (name.ends_with(".affine.bias")) return {.mean = 1, .deviation = 0.1F};
  // Every block adds to the image, which is to stay within -1 and 1.
  if (name.ends_with(".torgb.weight")) return {.deviation = 0.25F};
  if (name.ends_with(".torgb.bias")) return {.deviation = 0.03F};
  if (name.ends_with(".bias")) return {.deviation = 0.1F};
  if (name.ends_with(".noise_strength")) return {.mean = 0.1F, .deviation = 0.02F};
  return {};
}

}  // namespace

checkpoint::Arrays random_weights(const weights::StyleGan3Architecture& architecture) {
  checkpoint::Arrays tensors = random_mapping(architecture.mapping);
  const auto add = [&](const std::string& name, std::vector<int64_t> shape, Spread spread = {}) {
    tensors[name] = draw(name, std::move(shape), spread);
  };

  const int64_t w_dim = architecture.mapping.w_dim;
  const int64_t channels = architecture.input.channels;
  add("synthesis.input.weight", {channels, channels});
  add("synthesis.input.freqs", {channels, 2}, {.deviation = 0.8F});
  add("synthesis.input.phases", {channels}, {.deviation = 0.3F});
  add("synthesis.input.affine.weight", {4, w_dim}, {.deviation = 0.2F});
  tensors["synthesis.input.affine.bias"] = checkpoint::make_array({4}, {1, 0, 0, 0});  // Upright and centred.

  for (const weights::StyleGan3Layer& layer : architecture.layers) {
    const std::string prefix = "synthesis." + layer.name + ".";
    add(prefix + "weight", {layer.out_channels, layer.in_channels, layer.kernel, layer.kernel});
    add(prefix + "bias", {layer.out_channels}, {.deviation = 0.1F});
    add(prefix + "magnitude_ema", {}, {.mean = 1, .deviation = 0.1F});
    add(prefix + "affine.weight", {layer.in_channels, w_dim});
    add(prefix + "affine.bias", {layer.in_channels}, {.mean = 1, .deviation = 0.1F});
  }
  return tensors;
}

checkpoint::Arrays random_weights(const weights::StyleGan2Architecture& architecture) {
  checkpoint::Arrays tensors = random_mapping(architecture.mapping);
  for (const auto& [name, shape] : weights::tensor_shapes(architecture)) {
    if (name.ends_with(".resample_filter")) {
      tensors[name] = weights::resample_filter(weights::kUsualResampleTaps);
    } else if (name.starts_with("synthesis.")) {
      tensors[name] = draw(name, shape, stylegan2_spread(name));
    }
  }
  return tensors;
}

}  // namespace gan::presets
