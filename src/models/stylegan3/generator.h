// The generator of Karras et al., "Alias-Free Generative Adversarial Networks" (2021), in both configurations.
//
// The paper scales each layer's weights by the sample's style. Here the styles scale the feature maps instead, so that
// a batch shares its weights: a layer's filter applies the layer's demodulation as it reads, and the next layer's style
// as it writes. Maps are channels-last, with their channels padded by zeros, from the input to the pixels.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "models/generator.h"
#include "models/stylegan3/layers.h"
#include "models/stylegan3/modulation.h"

namespace gan::models::stylegan3 {

class Generator : public models::Generator {
 public:
  Generator(const weights::StyleGan3Model& model, const Placement& placement);

  int64_t largest_map() const override;

  /// About the memory that one picture's feature maps take, before the network is built.
  static int64_t bytes_per_picture(const weights::StyleGan3Architecture& architecture, at::ScalarType dtype);

 private:
  at::Tensor float_image(const SynthesisInputs& inputs) const override;
  ops::Pixels byte_image(const SynthesisInputs& inputs) const override;

  /// Runs the input and the first `count` layers.
  at::Tensor features(const SynthesisInputs& inputs, const std::vector<LayerScales>& scales, size_t count) const;

  std::shared_ptr<Modulation> modulation_;
  std::shared_ptr<Input> input_;
  std::vector<std::shared_ptr<Layer>> layers_;
  std::shared_ptr<ToRgb> to_rgb_;
};

}  // namespace gan::models::stylegan3
