// What the kernels behind a projector's gradients are given.
// Maps are float16 or float32, dense and channels-last, start on a multiple of 16 bytes, and have from 1 to
// kMostGradientPacks whole packs of 16 bytes in a pixel. An absent one has no data.
#pragma once

#include "ops/detail/styled_problems.h"

namespace gan::ops::detail {

inline constexpr int64_t kMostGradientPacks = 256;

/// Where a kernel leaves its sums over the pixels: [n, parts, sums, channels], with a part for each block.
struct PixelSums {
  float* data = nullptr;
  int parts = 1;
};

/// The arguments of scale_and_dot. The maps may differ in their channels, of which the first `channels` count.
struct ScaleAndDotProblem {
  Scalar scalar;
  Map x, other, y;
  int channels;
  SampleRows scale;
  PixelSums dots;
};

/// The sums of styled_act's gradient. The colours' follow each other.
enum StyledSum { kDemodulationSum, kStyleSum, kFirstColourSum };

/// The arguments of styled_act_gradient. The pass's y is the gradient of its x.
struct StyledGradientProblem {
  StyledProblem styled;
  const void* map_gradient;
  int colours;
  const float* image_gradient;  ///< [n, colours, h, w]
  const float* rgb_weights;     ///< [n, colours, c]
  /// [n, noise_parts, h, w], with a part for every 32 packs of a pixel; null if it is not wanted.
  float* noise_gradient;
  int noise_parts;
  PixelSums sums;
};

inline constexpr float kUnitEpsilon = 1e-10F;

/// The arguments of unit_distance, with a multiple of 8 channels. With `dx` it gives the gradient, and no sums.
struct UnitDistanceProblem {
  Scalar scalar;
  Map x;
  const float *other, *weight;
  PixelSums sums;  ///< one for each part
  const float* dy = nullptr;
  void* dx = nullptr;
};

/// The arguments of modulation_gradient. The forward problem has its results, and two tables of scratch.
struct ModulationGradientProblem {
  ModulationProblem forward;
  const float *style_gradients, *scale_gradients;
  float* ws_gradient;  ///< [n, layers, w_dim]
};

}  // namespace gan::ops::detail
