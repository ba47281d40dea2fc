// Converts tensors from TensorFlow's layout to ours, which is PyTorch's.
#pragma once

#include "checkpoint/array.h"

namespace gan::convert::stylegan2 {

/// Transposes a dense layer's weight from [in, out] to [out, in].
checkpoint::Array dense_order(const checkpoint::Array& weight);

/// Permutes a convolution's weight from [height, width, in, out] to [out, in, height, width].
checkpoint::Array conv_order(const checkpoint::Array& weight);

/// Like conv_order, but also flips the kernel along both spatial axes.
checkpoint::Array flipped_conv_order(const checkpoint::Array& weight);

checkpoint::Array plus_one(const checkpoint::Array& tensor);

}  // namespace gan::convert::stylegan2
