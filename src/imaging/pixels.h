// A picture here is a tensor [height, width, channels] on any device: uint8, uint16 or float32. The operations follow
// OpenCV's conventions, and give their input's type.
#pragma once

#include <ATen/core/Tensor.h>

#include "imaging/geometry.h"

namespace gan::imaging {

inline Size size_of(const at::Tensor& picture) { return {picture.size(1), picture.size(0)}; }

inline at::Tensor part_of(const at::Tensor& picture, const Region& region) {
  return picture.narrow(0, region.top, region.size.height).narrow(1, region.left, region.size.width);
}

/// The sample value of white in `type`. Float pictures use the range of uint8, 0 to 255.
inline double white(at::ScalarType type) { return type == at::kUInt16 ? 65535 : 255; }

/// Converts float values to `type`. For an integer type they are rounded half up and clamped.
inline at::Tensor rounded(const at::Tensor& values, at::ScalarType type) {
  return type == at::kFloat ? values : values.add(0.5).clamp_(0, white(type)).to(type);
}

/// Converts a picture to another dtype, rescaling its values so that white stays white.
inline at::Tensor in_type(const at::Tensor& picture, at::ScalarType type) {
  if (picture.scalar_type() == type) return picture;
  return rounded(picture.to(at::kFloat).mul(white(type) / white(picture.scalar_type())), type);
}

}  // namespace gan::imaging
