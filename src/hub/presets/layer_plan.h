// Derives every layer of a StyleGAN3 generator from a few settings, after Karras et al., "Alias-Free Generative
// Adversarial Networks" (2021).
#pragma once

#include <cmath>
#include <cstdint>

#include "checkpoint/array.h"
#include "weights/stylegan3_architecture.h"

namespace gan::presets {

/// The keys of a file in configs/, with their defaults. Frequencies are in cycles across the picture.
struct Config {
  int64_t resolution = 1024, image_channels = 3;
  int64_t z_dim = 512, w_dim = 512, mapping_layers = 2;

  int64_t conv_kernel = 3;
  int64_t channel_base = 32768, channel_max = 512;
  bool radial_filters = false;

  int64_t num_layers = 14;   ///< not counting the final ToRGB layer
  int64_t num_critical = 2;  ///< how many of the last layers are critically sampled
  double first_cutoff = 2;
  double first_stopband = std::exp2(2.1);
  double last_stopband_rel = std::exp2(0.3);  ///< relative to the last cutoff

  int64_t margin_size = 10;
  int64_t filter_size = 6;  ///< taps for each unit of a resampling factor
  int64_t lrelu_upsampling = 2;
  double output_scale = 0.25, conv_clamp = 256;
};

/// The parts of a generator that follow from a Config without training.
struct Plan {
  weights::StyleGan3Architecture architecture;
  checkpoint::Arrays filters;  ///< each `up_filter` and `down_filter`, under its full name
};

/// An unconditional mapping network, which StyleGAN2 has too.
weights::Mapping plan_mapping(int64_t z_dim, int64_t w_dim, int64_t layers);

Plan make_plan(const Config& config);

}  // namespace gan::presets
