#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <numbers>
#include <optional>

namespace gan::ops {

struct FilteredLReluOptions {
  std::optional<at::Tensor> fu = std::nullopt, fd = std::nullopt;  ///< as upfirdn2d takes a filter
  std::optional<at::Tensor> b = std::nullopt;                      ///< [C], with x's type and device
  int64_t up = 1, down = 1;
  std::array<int64_t, 4> padding{};            ///< left, right, top, bottom, in upsampled pixels; negative crops
  double gain = std::numbers::sqrt2;           ///< above 0
  double slope = 0.2;                          ///< at least 0
  std::optional<double> clamp = std::nullopt;  ///< at least 0
  bool flip_filter = false;
};

/// A leaky ReLU at a higher sampling rate, so that it adds no aliasing:
///
///     t = upfirdn2d(x + b[c], fu, up, padding, gain = up * up)
///     y = upfirdn2d(clamp(gain * lrelu(t, slope), +-clamp), fd, down)
///
/// x: [N,C,H,W], any strides; float16, bfloat16, float32 or float64. `t` never reaches memory.
/// Returns a new tensor, which is channels-last if x is. On CUDA it is one launch on the current stream, and it
/// synchronises only as upfirdn2d does. Differentiable to any order in x and b. Throws c10::Error, naming the argument,
/// on a broken contract.
///
/// It computes in at least float32, except on the tensor cores, where it computes in float16 with a relative error of
/// about 1e-3, and an overflow gives NaN. They take float16 with up 2 and 12 separable taps or up 4 and 24, and then
/// down 2 with 12 separable taps, or with a nearly separable 12x12 filter on the CPU. The fastest form also needs dense
/// channels-last maps with a multiple of 8 channels, and both filters on the CPU.
at::Tensor filtered_lrelu(const at::Tensor& x, const FilteredLReluOptions& options);

/// filtered_lrelu between two convolutions whose weights a batch shares, and whose channels are padded:
///
///     y[n, c] = out_scale[n, c] * filtered_lrelu(in_scale[n, c] * x[n, c] + b[c])      for c < C
///
/// The scales are float32 [N,C] on x's device. Channels of x past C are ignored. y has `out_channels` >= C, and those
/// past C are zero.
///
/// With `mix`, which is [>=C, x.size(1), 1, 1], x is first replaced by conv2d(x, mix, 0). On sm_90 and sm_100 the
/// tensor-core kernel does that as it reads, for up 2, a separable `fd`, and 64 or 112 channels in x.
///
/// It is differentiable in x, the scales, b and `mix`, on filtered_lrelu's fused kernels.
at::Tensor modulated_filtered_lrelu(const at::Tensor& x, const at::Tensor& in_scale, const at::Tensor& out_scale,
                                    int64_t out_channels, const FilteredLReluOptions& options,
                                    const std::optional<at::Tensor>& mix = std::nullopt);

}  // namespace gan::ops
