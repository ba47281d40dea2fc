#pragma once

#include <ATen/core/Tensor.h>

namespace gan::ops {

struct NormedSum {
  at::Tensor sum, normed;
};

/// The step between two branches of a transformer, in one pass:
///
///     sum = x + branch,  normed = weight * (sum - mean) / sqrt(variance + 1e-5) + bias,  along the last axis.
///
/// x: float32 [..., C]. branch: the same shape in any floating type. weight, bias: float32 [C]. The sum is float32, and
/// `normed` is rounded to `type`. On CUDA it runs on the current stream. Throws c10::Error on a broken contract.
NormedSum add_layer_norm(const at::Tensor& x, const at::Tensor& branch, const at::Tensor& weight,
                         const at::Tensor& bias, at::ScalarType type);

}  // namespace gan::ops
