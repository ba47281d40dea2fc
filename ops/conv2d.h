#pragma once

#include <ATen/core/Tensor.h>

namespace gan::ops {

/// at::conv2d with stride 1, no bias and `padding` zeros on every side, by the fastest route: our own kernels for
/// channels-last 3x3 (float32 on the CPU; thin float16 layers on sm_90), a matrix product for channels-last 1x1, and
/// libtorch's convolution otherwise.
/// x: [N,C,H,W]. weight: [O,C,K,K], with x's type and device, best channels-last too.
/// On the CPU, 3x3 is Winograd's F(4x4, 3x3): a value that is not finite spoils every 4x4 tile that it reaches, unless
/// it is in trailing channels whose weights are all zero, which are skipped.
/// On CUDA it runs on the current stream. Throws c10::Error on a broken contract.
at::Tensor conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding);

}  // namespace gan::ops
