// The planes that video encoders take.
#pragma once

#include "imaging/pixels.h"

namespace gan::imaging {

/// Planar Y'CbCr in the limited range, with chroma at every other column from the first.
struct YuvFormat {
  Size size{};              ///< of the luma. Where it is larger than the picture, the edge is repeated
  bool half_height = true;  ///< 4:2:0, and otherwise 4:2:2
  int depth = 8;            ///< 8, or 10 in the low bits of 16
  bool bt601 = false;       ///< and otherwise BT.709

  Size chroma() const { return {(size.width + 1) / 2, half_height ? (size.height + 1) / 2 : size.height}; }
  int64_t samples() const { return size.area() + 2 * chroma().area(); }
  at::ScalarType type() const { return depth == 8 ? at::kByte : at::kShort; }

  /// The shares of red and of blue in the luma.
  float red() const { return bt601 ? 0.299F : 0.2126F; }
  float blue() const { return bt601 ? 0.114F : 0.0722F; }
};

/// Converts gray or RGB bytes, and gives the three planes one after the other, as one axis.
at::Tensor to_yuv(const at::Tensor& picture, const YuvFormat& format);

}  // namespace gan::imaging
