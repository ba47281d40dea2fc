#pragma once

#include <ATen/core/Tensor.h>

#include "ops/tuning/tuner.h"

namespace gan::models {

/// Where a network is built, and for what. Layout, padding and precision are chosen from this at load.
struct Placement {
  at::Device device;
  at::ScalarType dtype = at::kFloat;    ///< of the feature maps; latents and styles are always float32
  int64_t batch = 1;                    ///< the batch size that is tuned for; any other works too
  ops::tuning::Tuner* tuner = nullptr;  ///< chooses the channels' padding; without one they get the usual padding

  at::TensorOptions maps() const { return at::TensorOptions(device).dtype(dtype); }
};

}  // namespace gan::models
