#pragma once

#include <ATen/core/Tensor.h>

namespace gan::ops {

/// Standard normal float32 [N,1,height,width] for int64 `seeds`, [N], on their device. Each value is a hash of its
/// seed, its `layer` and its place, so it is the same in any batch and, but for rounding, on any device.
/// On CUDA it runs on the current stream and never synchronises. Throws c10::Error on a broken contract.
at::Tensor seeded_noise(const at::Tensor& seeds, int64_t layer, int64_t height, int64_t width);

}  // namespace gan::ops
