// What the convolutions share.
#pragma once

#include "ops/detail/arguments.h"

namespace gan::ops::detail {

/// Checks a convolution with stride 1, whose weight is [O,C,K,K].
void check_convolution(const char* op, const at::Tensor& x, const at::Tensor& weight, int64_t padding);

/// Checks a transposed convolution, whose weight is [C,O,K,K].
void check_transposed_convolution(const char* op, const at::Tensor& x, const at::Tensor& weight);

/// Whether x is dense, channels-last and not empty.
bool is_channels_last(const at::Tensor& x);

}  // namespace gan::ops::detail
