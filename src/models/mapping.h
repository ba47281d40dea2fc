// From z to w, as in Karras et al., "A Style-Based Generator Architecture for Generative Adversarial Networks" (2019).
#pragma once

#include <torch/nn/module.h>

#include <memory>
#include <string>
#include <vector>

#include "weights/weights.h"

namespace gan::models {

class Dense : public torch::nn::Module {
 public:
  /// `weights` is scoped to this layer, for example "mapping.fc0".
  Dense(const weights::Weights& weights, const weights::DenseLayer& layer, at::Device device);

  at::Tensor forward(const at::Tensor& x) const;  // [N,in] -> [N,out]

 private:
  at::Tensor weight_, bias_;
  std::string activation_;
};

class Mapping : public torch::nn::Module {
 public:
  /// For a model without `mapping.w_avg`, truncation must be 1.
  Mapping(const weights::Weights& root, const weights::Mapping& mapping, at::Device device);

  /// z: [N,z_dim]. label: [N,c_dim], one-hot. truncation: [N,rows], a factor for each row. Gives [N,rows,w_dim].
  at::Tensor forward(const at::Tensor& z, const at::Tensor& label, const at::Tensor& truncation) const;

 private:
  std::shared_ptr<Dense> embed_;
  std::vector<std::shared_ptr<Dense>> layers_;
  at::Tensor w_avg_;
};

}  // namespace gan::models
