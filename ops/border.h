#pragma once

namespace gan::ops {

/// What a convolution sees beyond its map.
enum class Border {
  kZeros,       ///< half the kernel on every side
  kReflection,  ///< as much, mirrored without repeating the edge
  kZerosAfter,  ///< as much below and on the right, and nothing above or on the left
};

}  // namespace gan::ops
