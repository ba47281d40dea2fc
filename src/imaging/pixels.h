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

/// The value of white. In floats it is that of bytes.
inline double white(at::ScalarType type) { return type == at::kUInt16 ? 65535 : 255; }

/// Float values in `type`. For an integer type they are rounded half up and clamped.
inline at::Tensor rounded(const at::Tensor& values, at::ScalarType type) {
  return type == at::kFloat ? values : values.add(0.5).clamp_(0, white(type)).to(type);
}

/// The same shades in another type.
inline at::Tensor in_type(const at::Tensor& picture, at::ScalarType type) {
  if (picture.scalar_type() == type) return picture;
  return rounded(picture.to(at::kFloat).mul(white(type) / white(picture.scalar_type())), type);
}

}  // namespace gan::imaging
