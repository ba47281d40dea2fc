#include "models/stylegan3/modulation.h"

#include <ATen/ops/linalg_vector_norm.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace gan::models::stylegan3 {
namespace {

/// Below 2^-14, float16 rounds to within 2^-25. Magnified this much, that is still less than its rounding at 1.
constexpr double kLargestHalfScale = 4096;

/// The paper adds 1e-8 under the root, with filters and style scaled to a mean square of 1. In our scaling that is the
/// same as adding this to every entry of the energy table.
double energy_epsilon(const weights::StyleGan3Layer& layer) {
  return 1e-8 / std::pow(layer.in_channels * layer.kernel, 2);
}

}  // namespace

weights::DenseLayer affine_layer(const weights::StyleGan3Architecture& architecture, int64_t out_features) {
  const int64_t w_dim = architecture.mapping.w_dim;
  return {.in_features = w_dim, .out_features = out_features, .weight_gain = 1 / std::sqrt(w_dim)};
}

at::Tensor unit_filters(const weights::Weights& weights, const weights::StyleGan3Layer& layer) {
  const at::Tensor weight = weights.get("weight", {layer.out_channels, layer.in_channels, layer.kernel, layer.kernel});
  return weight.div(at::linalg_vector_norm(weight, 2, {1, 2, 3}, /*keepdim=*/true));
}

Modulation::Modulation(const weights::Weights& weights, const weights::StyleGan3Architecture& architecture,
                       const Placement& placement) {
  const auto count = static_cast<int64_t>(architecture.layers.size());
  int64_t widest = 0;
  for (const weights::StyleGan3Layer& layer : architecture.layers) {
    channels_.push_back({layer.in_channels, layer.out_channels});
    widest = std::max({widest, layer.in_channels, layer.out_channels});
  }
  const at::Tensor affine_weight = at::zeros({count, widest, architecture.mapping.w_dim});
  const at::Tensor affine_bias = at::zeros({count, 1, widest});
  const at::Tensor energy = at::zeros({count, widest, widest});
  const at::Tensor magnitude = at::zeros({count, 1, 1});
  for (int64_t i = 0; i < count; ++i) {
    const weights::StyleGan3Layer& layer = architecture.layers[i];
    const weights::Weights scope = weights.scope(layer.name);
    const weights::DenseLayer affine = affine_layer(architecture, layer.in_channels);
    affine_weight[i]
        .narrow(0, 0, layer.in_channels)
        .add_(scope.get("affine.weight", {affine.out_features, affine.in_features}), affine.weight_gain);
    affine_bias[i].narrow(1, 0, layer.in_channels).copy_(scope.get("affine.bias", {affine.out_features}));
    magnitude[i].copy_(scope.get("magnitude_ema", {}));
    if (i + 1 == count) continue;
    energy[i]
        .narrow(0, 0, layer.out_channels)
        .narrow(1, 0, layer.in_channels)
        .copy_(unit_filters(scope, layer).square_().sum({2, 3}).add_(energy_epsilon(layer)));
  }
  const at::Tensor gain = magnitude.rsqrt();
  const double largest = placement.dtype == at::kHalf ? kLargestHalfScale : std::numeric_limits<double>::infinity();
  affine_weight_ = register_buffer("affine_weight", affine_weight.to(placement.device));
  affine_bias_ = register_buffer("affine_bias", affine_bias.to(placement.device));
  energy_ = register_buffer("energy", energy.to(placement.device));
  gain_ = register_buffer("gain", gain.to(placement.device));
  limit_ = register_buffer("limit", gain.clamp_max(1).mul(largest).to(placement.device));
}

std::vector<LayerScales> Modulation::forward(const at::Tensor& ws) const {
  const at::Tensor styles = affine_bias_.baddbmm(ws.transpose(0, 1), affine_weight_.mT());  // [layers,N,widest]
  const at::Tensor peak = styles.abs().amax(2, /*keepdim=*/true).clamp_min(std::numeric_limits<float>::min());
  styles.div_(peak);
  const at::Tensor scales = styles.square().bmm(energy_.mT()).rsqrt_();
  scales[-1].copy_(peak[-1]);  // the last layer is not demodulated, so it gets its style's size back
  scales.mul_(gain_);
  scales.masked_fill_(scales.gt(limit_), std::numeric_limits<float>::quiet_NaN());

  std::vector<LayerScales> result;
  for (const auto& [in, out] : channels_) {
    const auto i = static_cast<int64_t>(result.size());
    result.push_back({styles[i].narrow(1, 0, in), scales[i].narrow(1, 0, out)});
  }
  return result;
}

}  // namespace gan::models::stylegan3
