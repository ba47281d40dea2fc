// The convolutions of a generator. They differ from the exact ones only in float32 on CUDA, from sm_80 on, where they
// run on the tensor cores as "bf16x3": each operand is split into a high and a low bfloat16, and three products are
// summed in float32. That keeps float32's range, with a relative error of about 5e-6. An infinite value gives NaN.
//
// That route takes dense channels-last maps with a multiple of 4 channels in and out. A call that needs a gradient is
// not split. On CUDA both run on the current stream. They throw c10::Error on a broken contract.
#pragma once

#include <ATen/core/Tensor.h>

namespace gan::ops {

/// ops::conv2d. A 1x1 or 3x3 kernel is split.
at::Tensor split_conv2d(const at::Tensor& x, const at::Tensor& weight, int64_t padding);

/// at::conv_transpose2d with stride 2, no bias and no padding. weight: [C,O,K,K]. A 3x3 kernel is split.
at::Tensor split_conv_transpose2d(const at::Tensor& x, const at::Tensor& weight);

}  // namespace gan::ops
