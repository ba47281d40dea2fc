// The network gives every face colour. A face from a gray or tinted photo gets that photo's tone back.
#pragma once

#include <ATen/core/Tensor.h>

#include "pipelines/restore/settings.h"

namespace gan::restore {

/// Gives what the user has chosen or, with kAuto, whether the channels of this RGB picture differ by nearly a constant.
bool counts_as_gray(const at::Tensor& picture, Gray choice);

/// Whether the colour of this RGB picture follows from its brightness, as in a gray or sepia photo of any strength.
bool has_one_tone(const at::Tensor& picture);

/// The face's luminance, with the mean and the deviation of each of the crop's channels. Floats from 0 to 255.
at::Tensor toned_like(const at::Tensor& crop, const at::Tensor& face);

}  // namespace gan::restore
