// The operations that have CUDA kernels. Each gives nothing for a picture that its kernel does not take, such as one on
// the CPU. cuda/fused.cpp or fused_none.cpp defines them, as the build allows.
#pragma once

#include <optional>
#include <vector>

#include "imaging/pixels.h"

namespace gan::imaging::fused {

/// `back` goes from the result to the source.
std::optional<at::Tensor> warp(const at::Tensor& source, const Similarity& back, const Region& region,
                               at::ArrayRef<float> border);

/// `step` is the distance between samples, in x and in y.
std::optional<at::Tensor> resize_bytes(const at::Tensor& picture, Size size, Point step);

/// The weights are scaled to a sum of 1.
std::optional<at::Tensor> blur(const at::Tensor& mask, const std::vector<double>& weights);

}  // namespace gan::imaging::fused
