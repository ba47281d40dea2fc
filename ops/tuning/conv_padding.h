#pragma once

#include <c10/core/TensorOptions.h>

#include "ops/tuning/tuner.h"

namespace gan::ops::tuning {

struct Channels {
  int64_t in, out;
  bool operator==(const Channels&) const = default;
};

/// A call of ops::conv2d on a square channels-last map.
struct ConvShape {
  int64_t batch, size, kernel, padding;
  Channels channels;
};

/// The channels, padded with zeros to multiples of 16, 32 or 64, and the outputs also of 8, at which the convolution is
/// fastest. Inside a network the weights are padded once and the activations stay padded, so no copy is counted.
Channels padded_channels(Tuner& tuner, const ConvShape& shape, const c10::TensorOptions& options);

}  // namespace gan::ops::tuning
