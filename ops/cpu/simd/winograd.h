// Computes  one block of conv3x3 as Winograd's F(4x4, 3x3): 36 multiplications for a tile of 16 outputs, not 144.
// Tiling    The block's 6x6 patches are transformed into 36 matrices [tile][input channel], one for each point. Each
//           is multiplied by that point's weights, and the 36 products are transformed back into 4x4 tiles. Point i
//           is read from slot i + 1 and its product goes to slot i, which is free by then and still in cache.
// Traffic   x and y move once, and the transformed weights stream through once for each block.
#pragma once

#include <algorithm>

#include "ops/cpu/integers.h"
#include "ops/cpu/simd/gemm.h"
#include "ops/cpu/simd/winograd_transforms.h"

namespace gan::ops::cpu::simd::GAN_SIMD {

/// Where a tile starts in y.
struct TileOrigin {
  int64_t sample, row, column;
};

inline TileOrigin origin_of(const WinogradPlan& plan, int64_t tile) {
  const int64_t tile_row = tile / plan.tiles_across;
  return {tile_row / plan.tiles_down, tile_row % plan.tiles_down * kTileSide, tile % plan.tiles_across * kTileSide};
}

inline float* pixel_at(const detail::Map& map, int64_t sample, int64_t row, int64_t column) {
  return static_cast<float*>(map.data) + ((sample * map.h + row) * map.w + column) * map.c;
}

inline float* weight_panel(const WinogradPlan& plan, int64_t point, int64_t output) {
  return plan.weights + point * plan.point_pitch + output * plan.inputs;
}

/// The weights of a panel for a cache line of inputs, turned so that the outputs lie along the vectors.
inline constexpr int64_t kInputsAtOnce = 16;
using WeightSlab = std::array<std::array<Vectors<kPanelVectors>, 9>, kInputsAtOnce>;

inline WeightSlab read_weights(const detail::Conv3x3Problem& p, int64_t output, int64_t input) {
  WeightSlab slab{};
  const int64_t inputs = std::min(kInputsAtOnce, p.x.c - input);
  for (int64_t o = 0; o < std::min(kPanelOutputs, p.y.c - output); ++o) {
    for (int64_t tap = 0; tap < 9; ++tap) {
      const float* in = static_cast<const float*>(p.weight) + ((output + o) * 9 + tap) * p.x.c + input;
      for (int64_t c = 0; c < inputs; ++c) slab[c][tap][o / kLanes][o % kLanes] = in[c];
    }
  }
  return slab;
}

inline void transform_weights(const WinogradPlan& plan, int64_t panel) {
  const int64_t output = panel * kPanelOutputs;
  const int64_t vectors = std::min(kPanelOutputs, plan.outputs - output) / kLanes;
  const int64_t point_pitch = plan.point_pitch;
  float* out = weight_panel(plan, 0, output);
  for (int64_t input = 0; input < plan.inputs; input += kInputsAtOnce) {
    const WeightSlab slab = read_weights(plan.problem, output, input);
    for (int64_t c = 0; c < std::min(kInputsAtOnce, plan.inputs - input); ++c) {
      for (int64_t vector = 0; vector < vectors; ++vector, out += kLanes) {
        transform_square<WeightTransform>(
            [&](int64_t i, int64_t j) { return slab[c][i * 3 + j][vector]; },
            [=](int64_t i, int64_t j, Vector v) { store(out + (i * kPatchSide + j) * point_pitch, v); });
      }
    }
  }
}

/// Fills one row of 36 slots, the first of them at `out`.
[[gnu::noinline]] inline void transform_patch(const WinogradPlan& plan, const TileOrigin& tile, float* out) {
  const detail::Map x = plan.problem.x;
  const int64_t top = tile.row - plan.problem.padding;
  const int64_t left = tile.column - plan.problem.padding;
  const bool inside = top >= 0 && left >= 0 && top + kPatchSide <= x.h && left + kPatchSide <= x.w;
  const int64_t slot_pitch = plan.slot_pitch;
  for (int64_t c = 0; c < plan.inputs; c += kLanes) {
    const auto write = [=](int64_t i, int64_t j, Vector v) { store(out + (i * kPatchSide + j) * slot_pitch + c, v); };
    if (inside && c + kLanes <= x.c) {
      const float* in = pixel_at(x, tile.sample, top, left) + c;
      const auto read = [=](int64_t i, int64_t j) {
        if (j >= kPatchSide - kTileSide) prefetch(in, (i * x.w + j + kTileSide) * x.c);  // For the next patch.
        return load(in + (i * x.w + j) * x.c);
      };
      transform_square<InputTransform>(read, write);
    } else {
      const auto read = [&](int64_t i, int64_t j) {
        if (top + i < 0 || top + i >= x.h || left + j < 0 || left + j >= x.w) return Vector{};
        const float* in = pixel_at(x, tile.sample, top + i, left + j) + c;
        return c + kLanes <= x.c ? load(in) : gather(in, 1, x.c - c);
      };
      transform_square<InputTransform>(read, write);
    }
  }
}

/// Turns one row of 36 slots, the first of them at `in`, into the block's channels of a tile of y. The block that has
/// the last computed channel also clears those after it.
[[gnu::noinline]] inline void transform_tile(const WinogradPlan& plan, const WinogradBlock& block,
                                             const TileOrigin& tile, const float* in) {
  const detail::Map y = plan.problem.y;
  const int64_t rows = std::min<int64_t>(kTileSide, y.h - tile.row);
  const int64_t columns = std::min<int64_t>(kTileSide, y.w - tile.column);
  const int64_t slot_pitch = plan.slot_pitch;
  const int64_t computed = block.output + block.outputs;
  const int64_t end = computed == plan.outputs ? y.c : computed;
  for (int64_t c = block.output; c < end; c += kLanes, in += kLanes) {
    float* out = pixel_at(y, tile.sample, tile.row, tile.column) + c;
    const auto read = [=](int64_t i, int64_t j) { return load(in + (i * kPatchSide + j) * slot_pitch); };
    const auto write_whole = [=](int64_t i, int64_t j, Vector v) {
      prefetch(out, (i * y.w + j + kTileSide) * y.c);  // For the next tile.
      store(out + (i * y.w + j) * y.c, v);
    };
    const auto write = [=](int64_t i, int64_t j, Vector v) {
      if (i >= rows || j >= columns) return;
      if (c + kLanes <= y.c) {
        write_whole(i, j, v);
      } else {
        scatter(out + (i * y.w + j) * y.c, 1, y.c - c, v);
      }
    };
    if (c >= computed) {
      for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < columns; ++j) write(i, j, Vector{});
      }
    } else if (rows == kTileSide && columns == kTileSide && c + kLanes <= y.c) {
      transform_square<OutputTransform>(read, write_whole);
    } else {
      transform_square<OutputTransform>(read, write);
    }
  }
}

inline void convolve_block(const WinogradPlan& plan, const WinogradBlock& block, float* scratch) {
  const auto slot = [&](int64_t index) { return scratch + index * plan.slot_pitch; };
  const int64_t rows = round_up(block.tiles, kTilesAtOnce);
  for (int64_t row = 0; row < rows; ++row) {  // Spare rows repeat the last tile.
    transform_patch(plan, origin_of(plan, block.tile + std::min(row, block.tiles - 1)), slot(1) + row * plan.row_pitch);
  }
  for (int64_t point = 0; point < kPoints; ++point) {
    for (int64_t column = 0; column < block.outputs; column += kPanelOutputs) {
      const bool last = column + kPanelOutputs >= block.outputs;
      multiply_panel({.a = slot(point + 1),
                      .b = weight_panel(plan, point, block.output + column),
                      .c = slot(point) + column,
                      .rows = rows,
                      .depth = plan.inputs,
                      .columns = last ? block.outputs - column : kPanelOutputs,
                      .a_pitch = plan.row_pitch,
                      .c_pitch = plan.row_pitch,
                      .next_b = last ? weight_panel(plan, (point + 1) % kPoints, block.output)
                                     : weight_panel(plan, point, block.output + column + kPanelOutputs)});
    }
  }
  for (int64_t row = 0; row < block.tiles; ++row) {
    transform_tile(plan, block, origin_of(plan, block.tile + row), slot(0) + row * plan.row_pitch);
  }
}

}  // namespace gan::ops::cpu::simd::GAN_SIMD
