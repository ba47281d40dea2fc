#include "pipelines/convert/targets.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "weights_convert/exported.h"
#include "weights_convert/stylegan2/architecture.h"

namespace gan::convert {
namespace {

double mean_square(const checkpoint::Array& tensor) {
  const std::span<const float> values = tensor.values();
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

Export export_for(const weights::AnyModel& model, std::string_view target) {
  if (const auto* generator = std::get_if<weights::StyleGan2Model>(&model)) {
    return target == kToRosinality ? for_rosinality(*generator) : for_nvidia(*generator);
  }
  if (const auto* other = std::get_if<weights::FixedModel>(&model)) {
    throw checkpoint::ContentError("this is ", family_name(*other),
                                   ", and --to is for StyleGAN generators. Leave it out.");
  }
  if (target == kToRosinality) {
    throw checkpoint::ContentError(
        "this is StyleGAN3, and rosinality's code has only StyleGAN2. Use --to state-dict, for NVIDIA's code.");
  }
  return for_nvidia(std::get<weights::StyleGan3Model>(model));
}

std::vector<FeatureLayer> feature_layers(weights::StyleGan2Architecture& architecture) {
  constexpr int64_t kTaps = 9;
  std::vector<FeatureLayer> layers;
  for (size_t index = 0; index < architecture.blocks.size(); ++index) {
    weights::StyleGan2Block& block = architecture.blocks[index];
    const std::string module = stylegan2::block_module(index);
    const int64_t side = architecture.const_width << index;
    if (block.conv0)
      layers.push_back({module + ".conv0", &*block.conv0, kTaps * architecture.blocks[index - 1].channels, side});
    layers.push_back({module + ".conv1", &block.conv1, kTaps * block.channels, side});
  }
  return layers;
}

void set_epsilon(const FeatureLayer& layer, double epsilon, checkpoint::Arrays& tensors) {
  constexpr double kUnseen = 1e-5;  // relative to the sum that the epsilon is added to
  checkpoint::Array& weight = tensors.at(layer.module + ".weight");
  const double style =
      mean_square(tensors.at(layer.module + ".affine.bias")) + mean_square(tensors.at(layer.module + ".affine.weight"));
  const double usual_sum = static_cast<double>(layer.fan_in) * mean_square(weight) * style;
  if (std::abs(epsilon - layer.settings->epsilon) > kUnseen * usual_sum) {
    weight = scaled(weight, std::sqrt(epsilon / layer.settings->epsilon));
  }
  layer.settings->epsilon = epsilon;
}

bool is_near(double gain, double other) { return std::abs(gain / other - 1) < 1e-6; }

}  // namespace gan::convert
