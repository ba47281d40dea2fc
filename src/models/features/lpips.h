// Zhang et al., "The Unreasonable Effectiveness of Deep Features as a Perceptual Metric" (2018), version 0.1 on VGG16.
#pragma once

#include "models/features/vgg16.h"

namespace gan::models {

class Lpips : public torch::nn::Module {
 public:
  /// Each stage's map with every pixel scaled to unit length, in float32.
  using Embedding = std::vector<at::Tensor>;

  /// `maps` is the device, and the type of the trunk's maps. The distances are float32.
  Lpips(const weights::FixedModel& trunk, const weights::FixedModel& heads, const at::TensorOptions& maps);

  /// Pictures are float32 [N,C,H,W], from -1 to 1, as a generator draws them. Gray counts as three equal colours, and
  /// alpha is ignored. As in NVIDIA's programs, one that is larger than 256 pixels is first averaged down to that.
  Embedding embed(const at::Tensor& pictures) const;

  /// Each stage's term of the distance to embedded pictures of the same size: [N,5]. It is differentiable in
  /// `pictures`.
  at::Tensor terms(const at::Tensor& pictures, const Embedding& others) const;

  at::Tensor distance(const at::Tensor& pictures, const Embedding& others) const {
    return terms(pictures, others).sum(1);
  }

 private:
  std::shared_ptr<Vgg16> trunk_;
  std::vector<at::Tensor> heads_;
};

}  // namespace gan::models
