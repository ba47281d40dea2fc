// Computes  a 3x3 cross-correlation in float32, by Winograd's method (simd/winograd.h).
// Tiling    The weights are transformed first. Then a task is a block of tiles with all their output channels, or with
//           a share of them where the map is too small to occupy every thread. The order of no sum depends on that.
// Traffic   Scratch is four times the weights, and up to 4 MB for each thread at 512 channels.
//           Trailing channels whose weights are all zero are padding, and cost no multiplications.
#include <algorithm>

#include "ops/cpu/instruction_sets.h"
#include "ops/cpu/integers.h"
#include "ops/cpu/memory.h"
#include "ops/cpu/threads.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cpu {
namespace {

using detail::Conv3x3Problem;

struct Channels {
  int64_t inputs = 0, outputs = 0;
};

/// Counts the input and the output channels up to the last that has a weight other than zero.
Channels live_channels(const Conv3x3Problem& p) {
  Channels live;
  for (int64_t row = p.y.c * 9 - 1; row >= 0; --row) {
    const float* weights = static_cast<const float*>(p.weight) + row * p.x.c;
    int64_t end = p.x.c;
    while (end > live.inputs && weights[end - 1] == 0) --end;
    live.inputs = end;
    if (live.outputs == 0 && end > 0) live.outputs = row / 9 + 1;
  }
  return live;
}

/// Rounds a pitch up to an odd number of cache lines, so that what lies this far apart falls into different sets of the
/// cache.
int64_t staggered(int64_t floats) { return (ceil_div(floats, kCacheLineFloats) | 1) * kCacheLineFloats; }

/// The size of a task.
struct BlockShape {
  int64_t tiles, outputs;
};

BlockShape choose_block(int64_t tiles, int64_t outputs, int64_t panel_outputs) {
  constexpr int64_t kMostTiles = 48;      // Enough to hide the fetching of the weights.
  constexpr int64_t kFewestOutputs = 64;  // Each share transforms the block's inputs again.
  const int64_t blocks = ceil_div(tiles, kMostTiles);
  const int64_t shares = ceil_div(tasks_for_balance(), blocks);
  return {round_up(ceil_div(tiles, blocks), simd::kTilesAtOnce),
          round_up(std::max(ceil_div(outputs, shares), kFewestOutputs), panel_outputs)};
}

}  // namespace

void conv3x3(const Conv3x3Problem& problem, const simd::Kernels& kernels) {
  const detail::Map& y = problem.y;
  const int64_t count = y.n * y.h * y.w * y.c;
  prefer_huge_pages(y.data, count * int64_t{sizeof(float)});
  const Channels live = live_channels(problem);
  if (live.outputs == 0) {
    std::fill_n(static_cast<float*>(y.data), count, 0.0F);
    return;
  }

  simd::WinogradPlan plan{};
  plan.problem = problem;
  plan.inputs = live.inputs;
  plan.outputs = round_up(live.outputs, kernels.lanes);
  plan.tiles_down = ceil_div(y.h, simd::kTileSide);
  plan.tiles_across = ceil_div(y.w, simd::kTileSide);
  const int64_t tiles = y.n * plan.tiles_down * plan.tiles_across;
  const BlockShape shape = choose_block(tiles, plan.outputs, kernels.panel_outputs);
  plan.point_pitch = staggered(plan.outputs * plan.inputs);
  plan.row_pitch = staggered(std::max(plan.inputs, std::min(shape.outputs, plan.outputs)));
  plan.slot_pitch = staggered(shape.tiles * plan.row_pitch);

  const int64_t blocks = ceil_div(tiles, shape.tiles);
  const int64_t tasks = blocks * ceil_div(plan.outputs, shape.outputs);
  const int64_t weight_floats = simd::kPoints * plan.point_pitch;
  const int64_t block_floats = (simd::kPoints + 1) * plan.slot_pitch;
  plan.weights = borrow_scratch(weight_floats + std::min<int64_t>(tasks, thread_count()) * block_floats);

  parallel_for(ceil_div(plan.outputs, kernels.panel_outputs),
               [&](int64_t panel, int /*thread*/) { kernels.transform_weights(plan, panel); });
  parallel_for(tasks, [&](int64_t task, int thread) {
    const int64_t tile = task % blocks * shape.tiles;
    const int64_t output = task / blocks * shape.outputs;
    kernels.convolve_block(
        plan, {tile, std::min(shape.tiles, tiles - tile), output, std::min(shape.outputs, plan.outputs - output)},
        plan.weights + weight_floats + thread * block_floats);
  });
}

void conv3x3(const Conv3x3Problem& problem) { conv3x3(problem, *chosen_instruction_set().kernels); }

}  // namespace gan::ops::cpu
