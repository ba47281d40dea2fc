#pragma once

#include <cstdint>
#include <vector>

#include "pipelines/generate/request.h"

namespace gan::pipelines {

/// All that a network needs to make one picture.
struct Shot {
  uint32_t seed = 0;  ///< of whatever is random: z, the class and the noise
  PictureSettings settings{};
  std::vector<float> z{};       ///< in place of the seed's, unless empty
  std::vector<float> offset{};  ///< [num_ws,w_dim] or empty; added to the truncated w
  bool offset_alone = false;    ///< w is the offset, and the mapping network has no say

  models::NoiseMode noise_mode() const { return settings.noise_mode.value_or(models::NoiseMode::kConst); }

  /// The same, but made from this [num_ws,w_dim].
  Shot with_w(std::vector<float> w) const { return {seed, settings, {}, std::move(w), true}; }
};

}  // namespace gan::pipelines
