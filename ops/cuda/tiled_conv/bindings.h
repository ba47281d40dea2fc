// The operators' routes to tiled_conv. The arguments have been checked. Each gives nullopt, and enqueues nothing, if
// the kernel does not take them on x's device.
#pragma once

#include "ops/detail/arguments.h"

namespace gan::ops::detail {

OptionalTensor by_tiles(const at::Tensor& x, const at::Tensor& weight, int64_t padding);
OptionalTensor transposed_by_tiles(const at::Tensor& x, const at::Tensor& weight);
OptionalTensor dense_block_by_tiles(const at::Tensor& x, at::TensorList weights, at::TensorList biases, double slope,
                                    double gain, const OptionalTensor& mask);

}  // namespace gan::ops::detail
