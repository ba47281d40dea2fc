#pragma once

#include <torch/nn/module.h>

#include <vector>

#include "models/placement.h"
#include "ops/modulation.h"
#include "weights/weights.h"

namespace gan::models::stylegan3 {

/// The scales of each channel before and after a layer's convolution, for each sample.
struct LayerScales {
  at::Tensor style;         ///< [N,in_channels], applied before
  at::Tensor demodulation;  ///< [N,out_channels], applied after
};

/// Every layer's scales at once.
///
/// They keep float16 maps in range. A style's largest entry is 1 and every filter has unit length, so nothing grows
/// before the demodulation. When a style is very uneven, a large demodulation magnifies what float16 lost to underflow.
class Modulation : public torch::nn::Module {
 public:
  /// `weights` is scoped to "synthesis".
  Modulation(const weights::Weights& weights, const weights::StyleGan3Architecture& architecture,
             const Placement& placement);

  /// ws: [N,layers,w_dim]. A demodulation above `limit` becomes NaN.
  std::vector<LayerScales> forward(const at::Tensor& ws, double limit) const;

 private:
  ops::ModulationTables tables_;
  std::vector<int64_t> out_channels_;
};

weights::DenseLayer affine_layer(const weights::StyleGan3Architecture& architecture, int64_t out_features);

/// A layer's `weight`, with each output filter scaled to unit length.
at::Tensor unit_filters(const weights::Weights& weights, const weights::StyleGan3Layer& layer);

}  // namespace gan::models::stylegan3
