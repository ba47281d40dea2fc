// What follows each of StyleGAN2's convolutions, where the styles scale the maps and not the weights.
#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <string>

namespace gan::ops {

/// v = clamp(gain * act(demodulation[n, c] * x[n, c] + noise[n] + bias[c]), +-clamp). Every tensor is float32, on x's
/// device. A float16 x that has overflowed gives NaN, whatever the clamp.
struct StyledActivation {
  at::Tensor demodulation;                         ///< [N,C]
  at::Tensor bias;                                 ///< [C]
  std::optional<at::Tensor> noise = std::nullopt;  ///< [N,1,H,W] for the result's H and W; samples may share one
  std::string act = "lrelu";                       ///< as bias_act has them
  double gain = 1;
  std::optional<double> clamp = std::nullopt;
};

/// Blurs what a transposed convolution of stride 2 made, activates it, and gives v times `style`, [N,C], if there is
/// one. The blur is upfirdn2d with a gain of 4 and a padding that takes one pixel off each axis.
/// x: [N,C,H+1,W+1], any strides and floating type. f: as upfirdn2d takes it, and square.
/// Returns a new tensor of x's type. On CUDA it runs on the current stream. Throws c10::Error on a broken contract.
at::Tensor blur_styled_act(const at::Tensor& x, const at::Tensor& f, const StyledActivation& activation,
                           const std::optional<at::Tensor>& style);

/// image = base + clamp(scale[n, o] * sum over c of weight[o, c] * style[n, c] * v[n, c] + bias[o], +-clamp).
/// Every tensor is float32.
struct StyledRgb {
  at::Tensor weight;  ///< [O,C], with 1 to 4 colours
  at::Tensor style;   ///< [N,C]
  at::Tensor scale;   ///< [N,O]
  at::Tensor bias;    ///< [O]
  std::optional<double> clamp = std::nullopt;
  std::optional<at::Tensor> base = std::nullopt;  ///< [N,O,H,W]
};

struct Styled {
  at::Tensor map;    ///< v times the style, in x's type; it has no channels if there is no style
  at::Tensor image;  ///< float32 and contiguous; it has no channels if there is no `rgb`
};

/// Activates x, [N,C,H,W], and makes the next layer's input and the ToRGB image in the same pass. The rest of the
/// contract is blur_styled_act's.
Styled styled_act(const at::Tensor& x, const StyledActivation& activation, const std::optional<at::Tensor>& style,
                  const std::optional<StyledRgb>& rgb);

}  // namespace gan::ops
