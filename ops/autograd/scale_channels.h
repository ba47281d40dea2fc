#pragma once

#include <ATen/core/Tensor.h>

namespace gan::ops::detail {

/// y[n, c] = scale[n, c] * x[n, c] for c < C, rounded once to x's type, and zero for the other `out_channels`.
/// x: [N,>=C,H,W]. scale: float32 [N,C]. It is differentiable to any order. Unlike a product of stock operators, it
/// keeps no float32 copy of a float16 map for the backward pass, and it sums the scale's gradient in float32.
at::Tensor scale_channels(const at::Tensor& x, const at::Tensor& scale, int64_t out_channels);

}  // namespace gan::ops::detail
