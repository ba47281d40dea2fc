// Rearranges weights into the slots that tiled_conv streams: [slice, chunk, kernel column, kernel row, part], each a
// tiled_operand. It takes a few microseconds, so it is done in every call and the operators keep no state.
#pragma once

#include "ops/cuda/common/early_launch.cuh"
#include "ops/cuda/tiled_conv/layout.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda::tiled_conv {

struct Packing {
  Map weight;
  char* packed;
  int width, chunks;
  int packs;  ///< of 16 bytes
};

struct Packings {
  Packing layers[kMostTiledConvs];
};

/// A thread makes one row of a tile: 8 depths of one column. The grid has a row of blocks for each layer.
template <typename T>
__global__ void __launch_bounds__(kBlockThreads) packing_kernel(const __grid_constant__ Packings all) {
  const Packing& p = all.layers[blockIdx.y];
  auto index = static_cast<int>(grid_thread());
  wait_for_earlier_kernels();
  if (index >= p.packs) return;
  const auto take = [&](int count) {
    const int digit = index % count;
    index /= count;
    return digit;
  };
  const auto side = static_cast<int>(p.weight.h);
  const int depth_half = take(2);
  const int part = take(2);
  const int column = take(p.width);
  const int kernel_row = take(side);
  const int kernel_column = take(side);
  const int slot = index * side + kernel_column;
  const int chunk = take(p.chunks);
  const int output = index * p.width + channel_of<T>(column, p.width);

  const auto weight = [&](int input) {
    const bool inside = output < p.weight.n && input < p.weight.c;
    return inside ? static_cast<float>(element<const T>(p.weight, output, input, kernel_row, kernel_column)) : 0.0F;
  };
  Pack<Tile, 4> pack{};
  for (int pair = 0; pair < 4; ++pair) {
    if constexpr (std::is_same_v<T, float>) {
      // A lane loads four adjacent channels of a pixel, and puts two into each half of the depth.
      const int input = 16 * chunk + 4 * pair + 2 * depth_half;
      pack.values[pair] = split(weight(input), weight(input + 1), part == 1);
    } else {
      const int input = 32 * chunk + 16 * part + 8 * depth_half + 2 * pair;
      pack.values[pair] = bits(__floats2half2_rn(weight(input), weight(input + 1)));
    }
  }
  const int operand = (slot * side + kernel_row) * 2 + part;
  reinterpret_cast<Pack<Tile, 4>*>(p.packed)[operand * 2 * p.width + column / 8 * 16 + depth_half * 8 + column % 8] =
      pack;
}

}  // namespace gan::ops::cuda::tiled_conv
