// Every hyper-parameter of a StyleGAN2 generator, resolved: what model.json holds and what the network is built from.
// Tensors have the names and the layout of NVIDIA's PyTorch networks, whichever dialect they came in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weights/mapping.h"

namespace gan::weights {

/// A block's `conv0` or `conv1`, which is 3x3.
struct StyleGan2Layer {
  bool noise = true;  ///< whether the layer has `noise_strength` [] and `noise_const` [height, width]
  std::string activation = "lrelu";
  double gain = 1;  ///< the activation's whole gain, sqrt(2) for the usual lrelu; excludes a resnet's scaling
  std::optional<double> conv_clamp;
  double epsilon = 1e-8;  ///< added under the square root in weight demodulation
};

/// A block's `torgb`, which is 1x1.
struct StyleGan2Rgb {
  std::optional<double> conv_clamp;
};

/// Each block after the first doubles the resolution. It has a `resample_filter` of [filter_taps, filter_taps] with a
/// sum of 1, and in a resnet a `skip.weight`.
struct StyleGan2Block {
  int64_t channels = 0;
  int64_t filter_taps = 0;              ///< 0 in the first block
  std::optional<StyleGan2Layer> conv0;  ///< in every block but the first
  StyleGan2Layer conv1;
  std::optional<StyleGan2Rgb> torgb;  ///< in every block with kSkip, and otherwise in the last
};

enum class Connections { kSkip, kResnet, kOrig };

/// Every `affine` is a linear DenseLayer with weight_gain 1 / sqrt(w_dim) and bias_gain 1.
struct StyleGan2Architecture {
  Mapping mapping;
  Connections connections = Connections::kSkip;
  int64_t const_height = 4, const_width = 4;  ///< the size of `synthesis.b4.const`
  int64_t image_channels = 3;
  std::vector<StyleGan2Block> blocks;

  /// A block's module name under `synthesis`: "b4", "b8" and so on, whatever the size of the constant.
  static std::string block_name(size_t index) { return "b" + std::to_string(int64_t{4} << index); }

  int64_t height() const { return const_height << (blocks.size() - 1); }
  int64_t width() const { return const_width << (blocks.size() - 1); }
  int64_t num_ws() const { return 2 * static_cast<int64_t>(blocks.size()); }
};

}  // namespace gan::weights
