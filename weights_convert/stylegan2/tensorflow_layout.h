// From TensorFlow's layout of a tensor to ours.
#pragma once

#include "checkpoint/array.h"

namespace gan::convert::stylegan2 {

/// [in, out] to [out, in].
checkpoint::Array dense_order(const checkpoint::Array& weight);

/// [height, width, in, out] to [out, in, height, width].
checkpoint::Array conv_order(const checkpoint::Array& weight);

/// The same, with the kernel reversed along both of its axes.
checkpoint::Array flipped_conv_order(const checkpoint::Array& weight);

checkpoint::Array plus_one(const checkpoint::Array& tensor);

}  // namespace gan::convert::stylegan2
