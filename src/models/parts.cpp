#include "models/parts.h"

#include <ATen/ops/zeros.h>

#include <utility>

namespace gan::models {
namespace {

at::Tensor gain_of(const Site& batch_norm, double epsilon) {
  const weights::Weights& norm = batch_norm.weights;
  return norm.get("weight").mul(norm.get("running_var").add(epsilon).rsqrt());
}

}  // namespace

at::Tensor folded_weight(const Site& site, const std::optional<Site>& batch_norm, double epsilon) {
  if (!batch_norm) return site.get("weight");
  const at::Tensor weight = site.in_float32().get("weight");
  return weight.mul(gain_of(*batch_norm, epsilon).to(weight.device()).view({-1, 1, 1, 1})).to(site.options);
}

at::Tensor folded_bias(const Site& site, const std::optional<Site>& batch_norm, double epsilon) {
  at::Tensor bias =
      site.weights.has("bias") ? site.weights.get("bias") : at::zeros({site.weights.get("weight").size(0)});
  if (batch_norm) {
    bias = bias.sub(batch_norm->weights.get("running_mean"))
               .mul(gain_of(*batch_norm, epsilon))
               .add(batch_norm->weights.get("bias"));
  }
  return bias.to(site.options);
}

at::Tensor Part::keep(const Site& site, const std::string& name) {
  return register_buffer(without_dots(site.weights.scope(name).name()), site.get(name));
}

std::string Part::without_dots(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

at::Tensor forward_all(const Layers& layers, at::Tensor x) {
  for (const auto& layer : layers) x = layer->forward(x);
  return x;
}

Convolution::Convolution(const Site& site, const ConvolutionOptions& options)
    : Layer(site),
      layer_(folded_weight(site, options.batch_norm), options.geometry),
      bias_(register_buffer("bias", folded_bias(site, options.batch_norm))),
      slope_(options.slope) {
  register_buffer("weight", layer_.weight());
}

ops::Features Convolution::with(const ops::Features& x, ops::ConvSteps steps) const {
  steps.bias = bias_;
  steps.slope = slope_;
  return layer_(x, steps);
}

}  // namespace gan::models
