// Computes  a 1x1 convolution in float32, as the product of the pixels and the weights (simd/gemm.h).
// Tiling    The weights are packed into panels first. Then a task is a run of pixels, which stays in the cache while
//           every panel passes it.
#include <algorithm>

#include "ops/cpu/instruction_sets.h"
#include "ops/cpu/integers.h"
#include "ops/cpu/memory.h"
#include "ops/cpu/threads.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cpu {

bool takes_conv1x1(int64_t pixels, int64_t outputs) {
  const simd::Kernels& kernels = *chosen_instruction_set().kernels;
  return pixels >= simd::kTilesAtOnce && (outputs % kernels.lanes == 0 || outputs > kernels.panel_outputs);
}

void conv1x1(const detail::Conv1x1Problem& p) {
  constexpr int64_t kRun = int64_t{16} * simd::kTilesAtOnce;
  const simd::Kernels& kernels = *chosen_instruction_set().kernels;
  const int64_t width = kernels.panel_outputs;
  prefer_huge_pages(p.y, p.pixels * p.outputs * int64_t{sizeof(float)});

  // A panel is whole vectors wide, so the last may have to start early and overlap the one before it.
  const auto columns_from = [&](int64_t first) { return round_up(std::min(width, p.outputs - first), kernels.lanes); };
  const auto start_of = [&](int64_t first) { return std::min(first, p.outputs - columns_from(first)); };
  float* const panels = borrow_scratch(round_up(p.outputs, width) * p.inputs);
  parallel_for(ceil_div(p.outputs, width), [&](int64_t panel, int /*thread*/) {
    const int64_t first = panel * width, start = start_of(first), end = start + columns_from(first);
    float* out = panels + first * p.inputs;
    for (int64_t c = 0; c < p.inputs; ++c) {
      for (int64_t o = start; o < end; ++o) *out++ = p.weight[o * p.inputs + c];
    }
  });

  const auto multiply = [&](int64_t pixel, int64_t rows) {
    for (int64_t first = 0; first < p.outputs; first += width) {
      kernels.multiply_panel({.a = p.x + pixel * p.inputs,
                              .b = panels + first * p.inputs,
                              .c = p.y + pixel * p.outputs + start_of(first),
                              .rows = rows,
                              .depth = p.inputs,
                              .columns = columns_from(first),
                              .a_pitch = p.inputs,
                              .c_pitch = p.outputs,
                              .next_b = panels + (first + width < p.outputs ? first + width : 0) * p.inputs});
    }
  };
  const int64_t whole = p.pixels / simd::kTilesAtOnce * simd::kTilesAtOnce;
  parallel_for(ceil_div(whole, kRun),
               [&](int64_t task, int /*thread*/) { multiply(task * kRun, std::min(kRun, whole - task * kRun)); });
  // The product takes whole groups of pixels, so the last group overlaps the one before it.
  if (whole < p.pixels) multiply(p.pixels - simd::kTilesAtOnce, simd::kTilesAtOnce);
}

}  // namespace gan::ops::cpu
