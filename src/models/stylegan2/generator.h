// The generator of Karras et al., "Analyzing and Improving the Image Quality of StyleGAN" (2020).
//
// As in our StyleGAN3, the styles scale the feature maps, so that a batch shares its weights. One pass follows each
// convolution: it applies that layer's demodulation as it reads, and the next layer's style as it writes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/generator.h"
#include "models/stylegan2/block.h"

namespace gan::models::stylegan2 {

class Generator : public models::Generator {
 public:
  Generator(const weights::StyleGan2Model& model, const Placement& placement);

  NoiseMaps const_noise() const override;
  int64_t largest_map() const override { return largest_map_; }

  /// About the memory that one picture's feature maps take, before the network is built.
  static int64_t bytes_per_picture(const weights::StyleGan2Architecture& architecture, at::ScalarType dtype);

 private:
  at::Tensor float_image(const SynthesisInputs& inputs) const override;
  ops::Pixels byte_image(const SynthesisInputs& inputs) const override;

  std::shared_ptr<Styles> styles_;
  std::vector<std::shared_ptr<Block>> blocks_;
  NoiseMaps const_noise_;        ///< the blocks' own maps
  at::Tensor constant_;          ///< float32
  at::Tensor identity_, zeros_;  ///< the weight and the bias with which to_pixels only quantises
  int64_t largest_map_;
};

}  // namespace gan::models::stylegan2
