#pragma once

#include <torch/nn/module.h>

#include <vector>

#include "ops/modulation.h"
#include "weights/weights.h"

namespace gan::models::stylegan2 {

/// The number of channels that a map is padded to, so that a pixel is made of whole packs of 16 bytes.
int64_t padded_channels(int64_t channels);

/// Pads the first axes of `tensor` with zeros at their ends, up to `sizes`.
at::Tensor padded_to(const at::Tensor& tensor, at::IntArrayRef sizes);

/// The scales of each channel before and after a layer's convolution, for each sample.
struct LayerScales {
  at::Tensor style;  ///< [N,in], applied before
  at::Tensor scale;  ///< [N,out], applied after
};

/// Computes every layer's scales at once. They keep float16 maps in range as those of stylegan3::Modulation do.
class Styles : public torch::nn::Module {
 public:
  /// A layer's weights, scaled as its LayerScales expect and padded, in float32 on the CPU.
  struct Added {
    at::Tensor weight;
    size_t index;  ///< among the results of `forward`
  };

  explicit Styles(at::Device device) : device_(device) {}

  /// Each takes the layer's scope and its row of ws. The last to be added must be a ToRGB.
  Added add_convolution(const weights::Weights& weights, int64_t row, double epsilon);
  Added add_rgb(const weights::Weights& weights, int64_t row);
  void close();

  /// ws: [N,num_ws,w_dim]. A scale above `limit` becomes NaN.
  std::vector<LayerScales> forward(const at::Tensor& ws, double limit) const;

 private:
  /// `energy` is [out,in] and `floor` [out,1]: the scale is gain / sqrt(energy * style^2 + floor).
  size_t add(const weights::Weights& weights, int64_t row, const at::Tensor& energy, const at::Tensor& floor,
             double gain);

  at::Device device_;
  ops::ModulationTables tables_;
  std::vector<int64_t> rows_, outputs_;
  at::Tensor row_indices_;
};

}  // namespace gan::models::stylegan2
