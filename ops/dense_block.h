#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

namespace gan::ops {

/// ESRGAN's residual dense block. Each 3x3 convolution, with a border of zeros and its bias, sees x and the results of
/// all before it. Each but the last ends in a leaky ReLU, and the block gives x + gain * (the last one's result).
///
/// x: [N,C,H,W]. weights[i]: [O_i, C + O_0 + ... + O_(i-1), 3, 3], best channels-last, and the last has C outputs.
/// biases[i]: [O_i]. All have x's type and device. The slope is from 0 to 1.
///
/// `mask` is [N,1,H,W] of ones and zeros, with x's type, and multiplies every layer's result. A line of zeros in it and
/// in x is then a border, so that maps of several sizes can lie side by side in one.
///
/// From sm_80 on nothing is concatenated for a dense channels-last float16 x, up to five layers and channels in
/// multiples of 32: each layer is one kernel, which sums in float32 and writes into a buffer that the later ones read.
/// On CUDA it runs on the current stream and never synchronises. Throws c10::Error on a broken contract.
at::Tensor dense_block(const at::Tensor& x, at::TensorList weights, at::TensorList biases, double slope, double gain,
                       const std::optional<at::Tensor>& mask = std::nullopt);

}  // namespace gan::ops
