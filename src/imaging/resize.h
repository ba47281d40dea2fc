// Each gives the picture itself if it has that size already.
#pragma once

#include <optional>

#include "imaging/pixels.h"

namespace gan::imaging {

/// Two taps a side, with no antialiasing. Bytes go through OpenCV's integer arithmetic, since one level in a crop can
/// change a code. `step` is the distance between samples on both axes, where it is not the ratio of the sizes.
at::Tensor resize_linear(const at::Tensor& picture, Size size, std::optional<double> step = std::nullopt);

/// The mean over each output pixel's area. For making a picture smaller.
at::Tensor resize_area(const at::Tensor& picture, Size size);

/// Eight taps a side, with no antialiasing.
at::Tensor resize_lanczos(const at::Tensor& picture, Size size);

}  // namespace gan::imaging
