// ToRGB on the tensor cores, with float32 weights. A weight goes in as two float16 columns: its rounding, and the
// remainder magnified past float16's 11 bits. A product then leaves lane l with colour l % 4 of two pixels.
#pragma once

#include "ops/cuda/common/mma.cuh"

namespace gan::ops::cuda {

constexpr float kRemainderScale = 1 << 11;

/// The right operand for this lane's channels `c` and `c + 1`. `weight_of(colour, channel)` is asked for four colours.
template <typename WeightOf>
__device__ Tile colour_weights(int c, const WeightOf& weight_of) {
  const int column = lane_index() / 4;
  const auto part = [&](int channel) {
    const float weight = weight_of(column / 2, channel);
    return column % 2 == 0 ? weight : (weight - __half2float(__float2half(weight))) * kRemainderScale;
  };
  return bits(__floats2half2_rn(part(c), part(c + 1)));
}

/// This lane's colour of a pixel, from its two sums.
__device__ inline float colour_of(const float (&sums)[2]) { return sums[0] + sums[1] / kRemainderScale; }

}  // namespace gan::ops::cuda
