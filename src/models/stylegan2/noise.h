#pragma once

#include <ATen/core/Tensor.h>

namespace gan::models::stylegan2 {

/// Standard normal float32 [N,1,height,width] for int64 `seeds`, [N]. Each value is a hash of its seed, its `layer` and
/// its place, so it is the same in any batch and, but for rounding, on any device.
at::Tensor seeded_noise(const at::Tensor& seeds, int64_t layer, int64_t height, int64_t width);

}  // namespace gan::models::stylegan2
