#include "models/stylegan3/modulation.h"

#include <ATen/ops/linalg_vector_norm.h>

#include <cmath>

#include "models/forward_hook.h"

namespace gan::models::stylegan3 {
namespace {

at::Tensor filters(const weights::Weights& weights, const weights::StyleGan3Layer& layer) {
  return weights.get("weight", {layer.out_channels, layer.in_channels, layer.kernel, layer.kernel});
}

/// Gives [out,in]: the share of each filter's square that lies on each input channel.
at::Tensor energies(const weights::Weights& weights, const weights::StyleGan3Layer& layer) {
  const at::Tensor squares = at::linalg_vector_norm(filters(weights, layer).flatten(2), 2, 2).square_();
  // The paper adds 1e-8 under the root, with filters and style at a mean square of 1. This is the same in our scaling.
  const double epsilon = 1e-8 / std::pow(layer.in_channels * layer.kernel, 2);
  return squares.div_(squares.sum(1, /*keepdim=*/true)).add_(epsilon);
}

}  // namespace

weights::DenseLayer affine_layer(const weights::StyleGan3Architecture& architecture, int64_t out_features) {
  const int64_t w_dim = architecture.mapping.w_dim;
  return {.in_features = w_dim, .out_features = out_features, .weight_gain = 1 / std::sqrt(w_dim)};
}

at::Tensor unit_filters(const weights::Weights& weights, const weights::StyleGan3Layer& layer) {
  const at::Tensor weight = filters(weights, layer);
  return weight.div(at::linalg_vector_norm(weight, 2, {1, 2, 3}, /*keepdim=*/true));
}

Modulation::Modulation(const weights::Weights& weights, const weights::StyleGan3Architecture& architecture,
                       const Placement& placement) {
  for (const weights::StyleGan3Layer& layer : architecture.layers) {
    const weights::Weights scope = weights.scope(layer.name);
    const auto keep = [&](const char* name, const at::Tensor& tensor) {
      return register_buffer(layer.name + name, tensor.to(placement.device));
    };
    const weights::DenseLayer affine = affine_layer(architecture, layer.in_channels);
    const at::Tensor weight = scope.get("affine.weight", {affine.out_features, affine.in_features});
    tables_.weights.push_back(keep("_weight", weight.mul(affine.weight_gain)));
    tables_.biases.push_back(keep("_bias", scope.get("affine.bias", {affine.out_features})));
    tables_.gains.push_back(1 / std::sqrt(scope.get("magnitude_ema", {}).item<double>()));
    if (&layer != &architecture.layers.back()) tables_.energies.push_back(keep("_energy", energies(scope, layer)));
    out_channels_.push_back(layer.out_channels);
  }
}

std::vector<LayerScales> Modulation::forward(const at::Tensor& ws, double limit) const {
  ops::ModulationTables tables = tables_;
  tables.limit = limit;
  const ops::Modulation all = ops::modulation(ws, tables);
  // Taking the layers apart at once gives autograd one node to join their gradients in.
  const std::vector<at::Tensor> styles = observed("all", "styles", all.styles).unbind(), scales = all.scales.unbind();
  std::vector<LayerScales> result;
  result.reserve(ws.size(1));
  for (int64_t i = 0; i < ws.size(1); ++i) {
    result.push_back({styles[i].narrow(1, 0, tables_.biases[i].size(0)), scales[i].narrow(1, 0, out_channels_[i])});
  }
  return result;
}

}  // namespace gan::models::stylegan3
