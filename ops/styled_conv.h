// StyleGAN2's convolutions together with the passes that follow them. In float16 on CUDA, a thin layer on a dense
// channels-last map is one kernel, and the convolution's result never reaches memory. Any other call runs the two
// operators in turn. The contracts are theirs, except that in one kernel ToRGB's weight times its style, and the
// activation's v, must be within float16's range.
#pragma once

#include "ops/styled_act.h"

namespace gan::ops {

/// blur_styled_act of split_conv_transpose2d(x, weight). weight: [C,O,3,3], best with C last and O first in memory.
/// It is one kernel if `f` is a CPU tensor of 4 taps, C is 64 (from sm_80 on) or 128 (on sm_90), and O is a multiple of
/// 32 up to C.
at::Tensor up_conv_styled_act(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& f,
                              const StyledActivation& activation, const std::optional<at::Tensor>& style);

/// styled_act of split_conv2d(x, weight, 1). weight: [O,C,3,3], best channels-last.
/// It is one kernel if C and O are both 32 (from sm_80 on) or both 64 (on sm_90).
Styled conv_styled_act(const at::Tensor& x, const at::Tensor& weight, const StyledActivation& activation,
                       const std::optional<at::Tensor>& style, const std::optional<StyledRgb>& rgb);

}  // namespace gan::ops
