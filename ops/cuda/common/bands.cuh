#pragma once

#include "ops/cuda/common/elements.cuh"

namespace gan::ops::cuda {

/// Chooses the height of a band, for a kernel whose blocks walk down `columns` strips of `height` rows, `step_rows` at
/// a time and after `run_in` rows that they throw away. Short bands fill the card, but each pays for its run-in and for
/// starting a block.
inline int choose_band_height(int height, int step_rows, int run_in, int64_t columns, int resident_blocks,
                              int64_t most_bands) {
  constexpr int kStartInRows = 24;  // an estimate of the cost of starting a block
  const auto tallest = static_cast<int>(ceil_div(height + run_in, step_rows)) * step_rows - run_in;
  int best = tallest;
  int64_t least = INT64_MAX;
  for (int band = tallest; band > 0 && ceil_div(height, band) <= most_bands; band -= step_rows) {
    const int64_t waves = ceil_div(columns * ceil_div(height, band), resident_blocks);
    if (const int64_t cost = waves * (band + run_in + kStartInRows); cost < least) {
      least = cost;
      best = band;
    }
  }
  return best;
}

}  // namespace gan::ops::cuda
