// Simonyan and Zisserman, "Very Deep Convolutional Networks for Large-Scale Image Recognition" (2015).
#pragma once

#include <vector>

#include "models/parts.h"

namespace gan::models {

/// Pictures are float32 [N,3,H,W], from -1 to 1, with sides of at least 16. Both functions are differentiable in them.
class Vgg16 : public Part {
 public:
  /// It has a classifier if the weights do.
  explicit Vgg16(const Site& root);

  /// The last map of each of the five stages, after its ReLU.
  std::vector<at::Tensor> stages(const at::Tensor& pictures) const;

  /// The classifier's second layer, after its ReLU, for pictures of 224x224: [N,4096].
  at::Tensor features(const at::Tensor& pictures) const;

 private:
  struct Weighted {
    at::Tensor weight, bias;
  };

  at::Tensor gain_, shift_;  ///< to the mean and the deviation of ImageNet
  std::vector<std::vector<Weighted>> stages_;
  std::vector<Weighted> classifier_;
};

}  // namespace gan::models
