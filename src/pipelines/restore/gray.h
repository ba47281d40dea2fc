// The network gives every face colour. A face from a gray or tinted photo gets that photo's tone back.
#pragma once

#include <ATen/core/Tensor.h>

#include "pipelines/restore/settings.h"

namespace gan::restore {

/// Gives what the user has chosen or, with kAuto, whether the channels of this RGB picture differ by nearly a constant.
bool counts_as_gray(const at::Tensor& picture, Gray choice);

/// The face's luminance, with the mean and the deviation of each of the crop's channels. Floats from 0 to 255.
at::Tensor toned_like(const at::Tensor& crop, const at::Tensor& face);

}  // namespace gan::restore
