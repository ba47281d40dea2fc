// Derives every block of a StyleGAN2 generator from a few settings, after Karras et al., "Analyzing and Improving the
// Image Quality of StyleGAN" (2020).
#pragma once

#include <cstdint>

#include "weights/stylegan2_architecture.h"

namespace gan::presets {

/// The keys of a file configs/stylegan2-*.json. The defaults are config F.
struct StyleGan2Config {
  int64_t resolution = 1024, image_channels = 3;
  int64_t z_dim = 512, w_dim = 512, mapping_layers = 8;
  int64_t channel_base = 32768, channel_max = 512;
};

/// The architecture for `config`, with skip connections, noise inputs and no conv_clamp.
weights::StyleGan2Architecture plan_stylegan2(const StyleGan2Config& config);

}  // namespace gan::presets
