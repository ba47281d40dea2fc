// Computes  blur_styled_act and styled_act, each in one pass (simd/styled.h).
// Tiling    A task is a band of rows, so that the rows which the blur reads again are still in the cache.
#include <algorithm>
#include <vector>

#include "ops/cpu/instruction_sets.h"
#include "ops/cpu/integers.h"
#include "ops/cpu/memory.h"
#include "ops/cpu/threads.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cpu {
namespace {

void for_each_row(const detail::StyledProblem& p, int64_t height,
                  const std::function<void(int64_t n, int64_t row, int thread)>& run) {
  constexpr int64_t kBandRows = 16;
  const detail::Map& y = p.y;
  if (y.data != nullptr) prefer_huge_pages(y.data, y.n * y.c * y.h * y.w * int64_t{sizeof(float)});
  const int64_t bands = ceil_div(height, kBandRows);
  parallel_for(p.x.n * bands, [&](int64_t task, int thread) {
    const int64_t top = task % bands * kBandRows;
    for (int64_t row = top; row < std::min(top + kBandRows, height); ++row) run(task / bands, row, thread);
  });
}

}  // namespace

void blur_styled_act(const detail::BlurStyledProblem& problem) {
  const detail::Map& x = problem.styled.x;
  const int64_t line_floats = (x.w + 2) * x.c;
  float* const lines = borrow_scratch(thread_count() * line_floats);
  const simd::Kernels& kernels = *chosen_instruction_set().kernels;
  for_each_row(problem.styled, x.h - 1, [&](int64_t n, int64_t row, int thread) {
    kernels.blur_styled_row(problem, n, row, lines + thread * line_floats);
  });
}

void styled_act(const detail::StyledRgbProblem& problem) {
  const detail::Map& x = problem.styled.x;
  const int64_t sample_floats = simd::kMostColours * x.c;
  std::vector<float> weights(x.n * sample_floats);
  for (int64_t n = 0; n < x.n; ++n) {
    for (int o = 0; o < problem.colours; ++o) {
      for (int64_t c = 0; c < x.c; ++c) {
        weights[n * sample_floats + o * x.c + c] = problem.weight[o * x.c + c] *
                                                   problem.style.data[n * problem.style.stride + c] *
                                                   problem.scale.data[n * problem.scale.stride + o];
      }
    }
  }
  const simd::Kernels& kernels = *chosen_instruction_set().kernels;
  for_each_row(problem.styled, x.h, [&](int64_t n, int64_t row, int /*thread*/) {
    kernels.styled_row(problem, n, row, &weights[n * sample_floats]);
  });
}

}  // namespace gan::ops::cpu
