#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <optional>

namespace gan::ops {

struct Upfirdn2dOptions {
  std::array<int64_t, 2> up{1, 1}, down{1, 1};  ///< x, y
  std::array<int64_t, 4> padding{};             ///< left, right, top, bottom, in upsampled pixels; negative crops
  bool flip_filter = false;                     ///< correlate, and do not convolve
  double gain = 1;
};

/// Upsamples by inserting zeros, pads, filters, and keeps every down-th pixel. With g the reversed f (or f itself if
/// flip_filter), and u[r, c] = x[r / up_y, c / up_x] where both quotients are whole and in range, and 0 elsewhere:
///
///     y[i, j] = gain * sum over a, b of g[a, b] * u[i * down_y + a - top, j * down_x + b - left]
///
/// x: [N,C,H,W], any strides; float16, bfloat16, float32 or float64. Computed in at least float32, rounded once.
/// f: float32 [height, width], or [taps] for its outer product with itself, or none for [[1]]; on x's device or the
/// CPU. Returns a new tensor of height (H * up_y + top + bottom - f's height) / down_y + 1, and width likewise, which
/// is channels-last if x is. On CUDA it runs on the current stream and never synchronises, except to copy a CPU filter
/// of more than 256 taps. Differentiable to any order in x. Throws c10::Error, naming the argument, on a broken
/// contract.
at::Tensor upfirdn2d(const at::Tensor& x, const std::optional<at::Tensor>& f, const Upfirdn2dOptions& options = {});

/// Places a CPU filter where it serves kernels on `device` best: on the CPU if it fits in a launch's arguments, and
/// otherwise on the device, so that no call has to copy it.
at::Tensor place_filter(const at::Tensor& f, at::Device device);

}  // namespace gan::ops
