#pragma once

#include <ATen/core/Tensor.h>

#include <limits>

#include "ops/tuning/tuner.h"

namespace gan::models {

/// Where a network is built, and for what. Layout, padding and precision are chosen from this at load.
struct Placement {
  at::Device device;
  at::ScalarType dtype;  ///< of the feature maps; latents and styles are always float32
  int64_t batch;         ///< the size that is tuned for; any other works too
  ops::tuning::Tuner& tuner;

  at::TensorOptions maps() const { return at::TensorOptions(device).dtype(dtype); }

  /// That a map may be multiplied by. Below 2^-14, float16 rounds to within 2^-25. Magnified 4096 times, that is still
  /// less than its rounding at 1.
  double largest_scale() const { return dtype == at::kHalf ? 4096 : std::numeric_limits<double>::infinity(); }
};

}  // namespace gan::models
