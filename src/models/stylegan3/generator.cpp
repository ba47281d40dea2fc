#include "models/stylegan3/generator.h"

#include <algorithm>

namespace gan::models::stylegan3 {

Generator::Generator(const weights::StyleGan3Model& model, const Placement& placement)
    : models::Generator(
          GeneratorInfo(model),
          std::make_shared<Mapping>(weights::Weights(model), model.architecture.mapping, placement.device),
          placement.dtype) {
  const weights::StyleGan3Architecture& architecture = model.architecture;
  const weights::Weights synthesis = weights::Weights(model).scope("synthesis");

  modulation_ = register_module("modulation", std::make_shared<Modulation>(synthesis, architecture, placement));
  const std::vector<LayerGeometry> layers = trimmed_layers(architecture);
  for (const LayerGeometry& layer : layers) {
    const weights::Weights scope = synthesis.scope(layer.name);
    if (&layer == &layers.back()) {
      to_rgb_ =
          register_module(layer.name, std::make_shared<ToRgb>(scope, layer, architecture.output_scale, placement));
    } else {
      layers_.push_back(register_module(layer.name, std::make_shared<Layer>(scope, layer, placement)));
    }
  }
  input_ =
      register_module("input", std::make_shared<Input>(synthesis.scope("input"), architecture, layers.front().in_size,
                                                       layers_.front()->in_channels(), placement));
}

at::Tensor Generator::features(const SynthesisInputs& inputs, const std::vector<LayerScales>& scales,
                               size_t count) const {
  at::Tensor x = input_->forward(inputs.ws.select(1, 0), inputs.transform, scales.front().style);
  for (size_t i = 0; i < count; ++i) {
    const int64_t next_channels = i + 1 < layers_.size() ? layers_[i + 1]->in_channels() : to_rgb_->in_channels();
    x = layers_[i]->forward(std::move(x), scales[i].demodulation, scales[i + 1].style, next_channels);
  }
  return x;
}

at::Tensor Generator::float_image(const SynthesisInputs& inputs) const {
  const std::vector<LayerScales> scales = modulation_->forward(inputs.ws.slice(1, 1), inputs.largest_demodulation);
  return to_rgb_->image(features(inputs, scales, layers_.size()), scales.back().demodulation);
}

ops::Pixels Generator::byte_image(const SynthesisInputs& inputs) const {
  const std::vector<LayerScales> scales = modulation_->forward(inputs.ws.slice(1, 1), inputs.largest_demodulation);
  const size_t last = layers_.size() - 1;
  return layers_.back()->pixels(features(inputs, scales, last), scales[last].demodulation, scales.back().style,
                                to_rgb_->pixels_options(scales.back().demodulation));
}

int64_t Generator::largest_map() const { return std::ranges::max(layers_, {}, &Layer::largest_map)->largest_map(); }

int64_t Generator::bytes_per_picture(const weights::StyleGan3Architecture& architecture, at::ScalarType dtype) {
  constexpr int64_t kPadding = 16;
  int64_t largest = 0;
  for (const weights::StyleGan3Layer& layer : architecture.layers) {
    largest = std::max(largest, layer.out_size.pixels() * (layer.out_channels + kPadding));
  }
  return 2 * largest * static_cast<int64_t>(c10::elementSize(dtype));
}

}  // namespace gan::models::stylegan3
