#pragma once

namespace gan::ops {

/// What a convolution sees beyond its map.
enum class Border {
  kZeros,       ///< zeros, half the kernel wide, on every side
  kReflection,  ///< the map mirrored without repeating its edge, half the kernel wide, on every side
  kZerosAfter,  ///< zeros, half the kernel wide, below and on the right, and nothing above or on the left
};

}  // namespace gan::ops
