// The operations that have CUDA kernels. Each returns std::nullopt for a picture that its kernel does not take, such as
// one on the CPU. cuda/fused.cpp or fused_none.cpp defines them, as the build allows.
#pragma once

#include <optional>
#include <vector>

#include "imaging/pixels.h"

namespace gan::imaging::fused {

/// imaging::warp as one kernel. `back` is the inverse transform, from the result to the source.
std::optional<at::Tensor> warp(const at::Tensor& source, const Similarity& back, const Region& region,
                               at::ArrayRef<float> border);

/// A bilinear resize of a uint8 picture. `step` is the distance between samples, in x and in y.
std::optional<at::Tensor> resize_bytes(const at::Tensor& picture, Size size, Point step);

/// A separable blur of a float picture. `weights` is the 1D kernel, which is normalised to a sum of 1.
std::optional<at::Tensor> blur(const at::Tensor& mask, const std::vector<double>& weights);

}  // namespace gan::imaging::fused
