// For float pictures.
#pragma once

#include <optional>

#include "imaging/pixels.h"

namespace gan::imaging {

/// The minimum over size x size pixels, from size / 2 before each. What lies outside is ignored. Size 0 means 3.
at::Tensor erode(const at::Tensor& mask, int64_t size);

/// A Gaussian over an odd `size` of pixels, with the edges mirrored. Without `sigma`, OpenCV's for that size.
at::Tensor blur(const at::Tensor& mask, int64_t size, std::optional<double> sigma = std::nullopt);

/// Position `index` of an axis that goes on by reflection, in which the edge pixel is not repeated.
int64_t mirrored(int64_t index, int64_t size);

}  // namespace gan::imaging
