// The parts of the synthesis network that touch feature maps. Each constructor's `weights` is scoped to the part.
#pragma once

#include <torch/nn/module.h>

#include <memory>
#include <string>

#include "models/mapping.h"
#include "models/placement.h"
#include "models/stylegan3/geometry.h"
#include "ops/filtered_pixels.h"
#include "ops/fourier_features.h"
#include "weights/weights.h"

namespace gan::models::stylegan3 {

/// Fourier features, posed by w, with their channels mixed.
class Input : public torch::nn::Module {
 public:
  Input(const weights::Weights& weights, const weights::StyleGan3Architecture& architecture, weights::MapSize size,
        int64_t out_channels, const Placement& placement);

  /// w: [N,w_dim]. transform: [N,3,3]. style: [N,C], the first layer's.
  at::Tensor forward(const at::Tensor& w, const at::Tensor& transform, const at::Tensor& style) const;

 private:
  at::Tensor waves(const at::Tensor& w, const at::Tensor& transform) const;

  std::shared_ptr<Dense> affine_;
  weights::MapSize size_;
  at::Tensor shift_;  ///< (x, y, 1): half a pixel along a side that cannot be cut evenly out of a square
  at::Tensor freqs_, phases_, weight_;
  ops::FourierFeaturesOptions features_{};
};

/// A convolution, and then a leaky ReLU between resampling filters.
class Layer : public torch::nn::Module {
 public:
  Layer(const weights::Weights& weights, const LayerGeometry& layer, const Placement& placement);

  /// The number of input channels, with their padding.
  int64_t in_channels() const { return weight_.size(1); }

  /// The number of elements in the larger of the convolution's two maps, for one picture.
  int64_t largest_map() const { return largest_map_; }

  /// x has been scaled by this layer's style. It is released as soon as it has been read.
  at::Tensor forward(at::Tensor x, const at::Tensor& demodulation, const at::Tensor& next_style,
                     int64_t next_channels) const;

  /// The same for the last of these layers, whose filter goes on through ToRGB to the picture's bytes.
  ops::Pixels pixels(at::Tensor x, const at::Tensor& demodulation, const at::Tensor& next_style,
                     const ops::PixelsOptions& to_rgb) const;

 private:
  /// The filter's input, and the weight if the convolution is left to the filter.
  std::pair<at::Tensor, std::optional<at::Tensor>> convolved(at::Tensor x) const;

  std::string name_;
  at::Tensor weight_;
  int64_t conv_padding_, largest_map_ = 0;
  bool thin_;  ///< in float16 the filter computes the convolution as it reads
  ops::FilteredLReluOptions filter_;
};

class ToRgb : public torch::nn::Module {
 public:
  ToRgb(const weights::Weights& weights, const LayerGeometry& layer, double output_scale, const Placement& placement);

  /// The number of input channels, with their padding.
  int64_t in_channels() const { return weight_.size(1); }

  /// x has been scaled by this layer's style.
  at::Tensor image(const at::Tensor& x, const at::Tensor& scale) const;

  /// This layer's weights and scales, for the previous layer's kernel, which fuses ToRGB and writes bytes.
  ops::PixelsOptions pixels_options(const at::Tensor& scale) const {
    return {weight_, scale, bias_, clamp_, output_scale_};
  }

 private:
  std::string name_;
  at::Tensor weight_, bias_;
  std::optional<double> clamp_;
  double output_scale_;
};

}  // namespace gan::models::stylegan3
