// From TensorFlow's layout of a tensor to ours.
#pragma once

#include "containers/array.h"

namespace gan::convert::stylegan2 {

/// [in, out] to [out, in].
containers::Array dense_order(const containers::Array& weight);

/// [height, width, in, out] to [out, in, height, width].
containers::Array conv_order(const containers::Array& weight);

/// The same, with the kernel reversed along both of its axes.
containers::Array flipped_conv_order(const containers::Array& weight);

containers::Array plus_one(const containers::Array& tensor);

}  // namespace gan::convert::stylegan2
