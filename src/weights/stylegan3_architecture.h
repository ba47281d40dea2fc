// Every hyper-parameter of a StyleGAN3 generator, resolved: what model.json holds and what the network is built from.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "weights/mapping.h"

namespace gan::weights {

/// The size of a feature map. It is square but in forks such as StyleGAN-Human.
struct MapSize {
  MapSize(int64_t side = 0) : width(side), height(side) {}  // NOLINT(google-explicit-constructor)
  MapSize(int64_t width, int64_t height) : width(width), height(height) {}

  bool operator==(const MapSize&) const = default;
  bool is_square() const { return width == height; }
  int64_t shorter() const { return std::min(width, height); }
  int64_t longer() const { return std::max(width, height); }
  int64_t pixels() const { return width * height; }
  MapSize grown(int64_t by) const { return {width + by, height + by}; }

  int64_t width, height;
};

/// Prints "36" for a square, and otherwise the width and the height, as "18x36".
std::ostream& operator<<(std::ostream& out, MapSize size);

/// The Fourier-feature input, `synthesis.input`. Its `transform` is not a weight: the caller brings one.
struct StyleGan3Input {
  int64_t channels = 0;
  MapSize size;
  double sampling_rate = 0, bandwidth = 2;
};

/// One synthesis layer, `synthesis.<name>`. The last layer makes the image: kernel 1, factors 1, no filters, no
/// padding.
struct StyleGan3Layer {
  std::string name;  ///< such as "L3_52_512"
  int64_t in_channels = 0, out_channels = 0;
  MapSize in_size, out_size;
  int64_t kernel = 1;
  int64_t up = 1, down = 1;
  int64_t up_taps = 1, down_taps = 1;  ///< with 1 tap there is no filter tensor
  bool radial = false;                 ///< `down_filter` is [down_taps, down_taps], and not [down_taps]
  std::array<int64_t, 4> padding{};    ///< left, right, top, bottom
  std::optional<double> conv_clamp;
};

/// Every `affine` is a linear DenseLayer with weight_gain 1 / sqrt(w_dim) and bias_gain 1.
struct StyleGan3Architecture {
  Mapping mapping;
  StyleGan3Input input;
  std::vector<StyleGan3Layer> layers;
  double output_scale = 0.25;

  int64_t resolution() const { return layers.back().out_size.longer(); }
  int64_t image_channels() const { return layers.back().out_channels; }
  int64_t num_ws() const { return static_cast<int64_t>(layers.size()) + 1; }
};

/// The padding that takes `layer` from in_size to out_size with the map centred. Reads the fields above `padding`.
std::array<int64_t, 4> centred_padding(const StyleGan3Layer& layer);

/// The sampling rate that the first layer's input must have. The picture's own rate is its longer side, rounded up to
/// a power of two.
double input_sampling_rate(const std::vector<StyleGan3Layer>& layers);

}  // namespace gan::weights
