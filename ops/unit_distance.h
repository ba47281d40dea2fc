// One stage of LPIPS: the distance between two maps whose pixels are scaled to unit length.
#pragma once

#include <ATen/core/Tensor.h>

namespace gan::ops {

/// u = x / (|x| + 1e-10), where the length runs over the channels. x: [N,C,H,W]. The result is float32, or float64 for
/// float64. Where a pixel is all zero, so is its gradient.
at::Tensor unit_pixels(const at::Tensor& x);

/// y[n] = the mean over the pixels of the sum over c of weight[c] * (unit_pixels(x) - other)^2.
/// x: [N,C,H,W], any strides and floating type. `other` has its shape and `weight` is [C]; both are float32.
/// Returns [N] in unit_pixels' type. On CUDA it runs on the current stream and never synchronises. For dense
/// channels-last maps with a multiple of 8 channels it is one pass there, and so is its gradient in x.
/// Throws c10::Error on a broken contract.
at::Tensor unit_distance(const at::Tensor& x, const at::Tensor& other, const at::Tensor& weight);

}  // namespace gan::ops
