// Resizing. Each function returns the picture itself if it already has the wanted size.
#pragma once

#include <optional>

#include "imaging/pixels.h"

namespace gan::imaging {

/// Bilinear resize: two taps per axis, no antialiasing. uint8 goes through OpenCV's integer arithmetic, since one level
/// in a crop can change a CodeFormer code. `step` is the distance between samples on both axes, where it is not the
/// ratio of the sizes.
at::Tensor resize_linear(const at::Tensor& picture, Size size, std::optional<double> step = std::nullopt);

/// Area resize, for downscaling: each output pixel is the mean of the source area that it covers.
at::Tensor resize_area(const at::Tensor& picture, Size size);

/// Lanczos-4 resize: eight taps per axis, with no antialiasing.
at::Tensor resize_lanczos(const at::Tensor& picture, Size size);

/// Lanczos-3 resize with antialiasing, as Pillow's: along x, and after rounding along y.
at::Tensor resize_antialiased(const at::Tensor& picture, Size size);

/// Resizes with antialiasing to a size that may have another shape. Padding is black, and transparent if there is
/// alpha.
at::Tensor resize_to_fit(const at::Tensor& picture, Size size, Fit fit);

}  // namespace gan::imaging
