#pragma once

#include <vector>

#include "weights/stylegan3_architecture.h"

namespace gan::models::stylegan3 {

/// A layer as it is run. Its sizes and padding may be less than the architecture's.
struct LayerGeometry : weights::StyleGan3Layer {
  int64_t conv_padding = 0;

  weights::MapSize conv_size() const { return in_size.grown(2 * conv_padding - kernel + 1); }

  /// Whether the convolution is 1x1 and so narrow that writing its result would cost more than computing it. The
  /// filter then computes it as it reads.
  bool is_thin() const { return kernel == 1 && in_channels <= 112 && out_channels <= 64; }
};

/// The layers without the rim of pixels that a later filter's negative padding would crop unread. The picture is the
/// same. The input features are centred, so they need only be made at the first layer's `in_size`.
std::vector<LayerGeometry> trimmed_layers(const weights::StyleGan3Architecture& architecture);

}  // namespace gan::models::stylegan3
