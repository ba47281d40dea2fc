// Erosion and Gaussian blur of masks, which are float pictures.
#pragma once

#include <optional>

#include "imaging/pixels.h"

namespace gan::imaging {

/// Erosion: the minimum over a window of size x size that starts size / 2 before each pixel. Pixels outside the mask
/// are ignored. Size 0 means 3.
at::Tensor erode(const at::Tensor& mask, int64_t size);

/// Gaussian blur with an odd kernel `size` and mirrored edges. Without `sigma`, uses OpenCV's default for that size.
at::Tensor blur(const at::Tensor& mask, int64_t size, std::optional<double> sigma = std::nullopt);

/// Reflects `index` into [0, size) without repeating the edge pixel, like OpenCV's BORDER_REFLECT_101.
int64_t mirrored(int64_t index, int64_t size);

}  // namespace gan::imaging
