#include "models/mapping.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/rms_norm.h>
#include <ATen/ops/zeros.h>

#include "ops/bias_act.h"

namespace gan::models {
namespace {

at::Tensor normalise(const at::Tensor& x) { return at::rms_norm(x, {x.size(1)}, {}, 1e-8); }

}  // namespace

Dense::Dense(const weights::Weights& weights, const weights::DenseLayer& layer, at::Device device)
    : weight_(register_buffer(
          "weight", weights.get("weight", {layer.out_features, layer.in_features}).mul(layer.weight_gain).to(device))),
      bias_(register_buffer("bias", weights.get("bias", {layer.out_features}).mul(layer.bias_gain).to(device))),
      activation_(layer.activation) {}

at::Tensor Dense::forward(const at::Tensor& x) const {
  return ops::bias_act(x.mm(weight_.t()), bias_, {.act = activation_});
}

Mapping::Mapping(const weights::Weights& root, const weights::Mapping& mapping, at::Device device) {
  const weights::Weights weights = root.scope("mapping");
  w_avg_ = register_buffer("w_avg", (weights.has("w_avg") ? weights.get("w_avg", {mapping.w_dim}) : at::zeros({1})).to(device));
  const auto dense = [&](const std::string& name, const weights::DenseLayer& layer) {
    return register_module(name, std::make_shared<Dense>(weights.scope(name), layer, device));
  };
  if (mapping.embed) embed_ = dense("embed", *mapping.embed);
  for (const weights::DenseLayer& layer : mapping.layers) {
    layers_.push_back(dense("fc" + std::to_string(layers_.size()), layer));
  }
}

at::Tensor Mapping::forward(const at::Tensor& z, const at::Tensor& label, const at::Tensor& truncation) const {
  at::Tensor w = normalise(z);
  if (embed_) w = at::cat({w, normalise(embed_->forward(label))}, 1);
  for (const auto& layer : layers_) w = layer->forward(w);
  return w_avg_.lerp(w.unsqueeze(1), truncation.unsqueeze(2));
}

}  // namespace gan::models
