#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

namespace gan::ops {

struct Pixels {
  at::Tensor bytes;    ///< uint8 [N,H,W,O]
  at::Tensor spoiled;  ///< bool [N]: a value was infinite or NaN before the clamp, so that picture's bytes mean nothing
};

/// A generator's last step in one pass, in float32:
///
///     v[n, o] = clamp(scale[n, o] * sum over c of weight[o, c] * x[n, c] + bias[o], +-clamp)
///     byte    = trunc(clip(127.5 * output_scale * v + 128, 0, 255))
///
/// x: [N,>=C,H,W], any strides and floating type; channels past C are ignored. weight: [O,C], with 1 to 4 colours.
/// scale: [N,O]. bias: [O]. Those three are float32, on x's device.
/// With float16 x, a weight must be within float16's range.
/// On CUDA it runs on the current stream and never synchronises. Throws c10::Error on a broken contract.
Pixels to_pixels(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& scale, const at::Tensor& bias,
                 std::optional<double> clamp, double output_scale);

}  // namespace gan::ops
