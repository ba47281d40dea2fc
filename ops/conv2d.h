#pragma once

#include <ATen/core/Tensor.h>

namespace gan::ops {

/// at::conv2d with stride 1, no bias and `padding` zeros on every side, by the fastest route: our own kernels for some
/// channels-last 3x3 layers, a matrix product for channels-last 1x1, and libtorch's convolution otherwise. Our kernels
/// take float32 on the CPU. On sm_90 they take float16 with few channels, or with multiples of 8 that are not both
/// multiples of 32.
///
/// x: [N,C,H,W]. weight: [O,C,K,K], with x's type and device, best channels-last too.
/// On the CPU, 3x3 is Winograd's F(4x4, 3x3): a value that is not finite spoils every 4x4 tile that it reaches, unless
/// it is in trailing channels whose weights are all zero, which are skipped.
/// On CUDA it runs on the current stream. Throws c10::Error on a broken contract.
at::Tensor conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding);

}  // namespace gan::ops
