#pragma once

#include "ops/filtered_lrelu.h"
#include "ops/to_pixels.h"

namespace gan::ops {

/// The arguments of to_pixels after x.
struct PixelsOptions {
  at::Tensor weight, scale, bias;
  std::optional<double> clamp = std::nullopt;
  double output_scale = 1;
};

/// StyleGAN3's last filter and its ToRGB: to_pixels of modulated_filtered_lrelu, with as many channels between them as
/// the weight has columns. The contracts are those two's.
///
/// Where the filter's fastest form runs, with up 2 and a separable `fd`, it sums the colours as it writes, and its map
/// never reaches memory. A weight times `out_scale` must then be within float16's range.
Pixels filtered_pixels(const at::Tensor& x, const at::Tensor& in_scale, const at::Tensor& out_scale,
                       const FilteredLReluOptions& filter, const PixelsOptions& colours,
                       const std::optional<at::Tensor>& mix = std::nullopt);

}  // namespace gan::ops
