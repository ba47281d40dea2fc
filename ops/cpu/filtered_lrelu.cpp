// Sends StyleGAN3's shapes in float32 to the tuned kernel (simd/strip.h), cut into strips, and the rest to the generic
// one. No result depends on where the cuts fall.
#include <algorithm>
#include <cmath>

#include "ops/cpu/filtered_lrelu_generic.h"
#include "ops/cpu/instruction_sets.h"
#include "ops/cpu/integers.h"
#include "ops/cpu/memory.h"
#include "ops/cpu/scalars.h"
#include "ops/cpu/threads.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cpu {
namespace {

using detail::FilteredLReluProblem;
using simd::kDownTaps;
using simd::kPhaseTaps;

/// Whether a 12x12 filter is the same upside down, to within float32's rounding.
bool has_mirrored_rows(const detail::Filter& filter) {
  for (int a = 0; a < kDownTaps / 2; ++a) {
    for (int b = 0; b < kDownTaps; ++b) {
      const float upper = filter.taps[a * kDownTaps + b];
      const float lower = filter.taps[(kDownTaps - 1 - a) * kDownTaps + b];
      if (!(std::abs(upper - lower) <= 2e-7F * std::abs(upper))) return false;
    }
  }
  return true;
}

bool suits_strips(const FilteredLReluProblem& p) {
  const detail::Filter& down = p.down_filter;
  const bool up_fits = (p.up == 2 || p.up == 4) && p.up_filter.separable && p.up_filter.width == kPhaseTaps * p.up;
  const bool down_fits = p.down == 2 && down.width == kDownTaps && down.height == kDownTaps;
  return p.scalar == detail::Scalar::kFloat && !p.gated() && p.slope <= 1 && up_fits && down_fits &&
         (down.separable || has_mirrored_rows(down));
}

simd::StripFilters split_into_phases(const FilteredLReluProblem& p) {
  const auto tap = [&p](const detail::Filter& filter, int row, int column) {
    return filter.taps[row * filter.width + (p.flip ? column : filter.width - 1 - column)];
  };
  simd::StripFilters filters{};
  for (int phase = 0; phase < p.up; ++phase) {
    for (int k = 0; k < kPhaseTaps; ++k) {
      filters.up_x[phase][k] = tap(p.up_filter, 0, (k + 1) * p.up - 1 - phase);
      filters.up_y[phase][k] = static_cast<float>(filters.up_x[phase][k] * p.gain * p.up * p.up);
    }
  }
  filters.radial = !p.down_filter.separable;
  for (int a = 0; a < (filters.radial ? kDownTaps / 2 : 1); ++a) {
    for (int b = 0; b < kDownTaps; ++b) filters.down[a][b % 2][b / 2] = tap(p.down_filter, a, b);
  }
  return filters;
}

/// The height of a strip, given that `side_by_side` strips cover a row of y in all samples and channels.
int64_t rows_of_a_strip(int64_t height, int64_t side_by_side) {
  constexpr int64_t kFewestRows = 32;  // A strip spends about five rows' time on filling its rings.
  constexpr int64_t kMostRows = 280;   // The next channels' strip should find its lines in the last cache.
  const int64_t bands = std::max(ceil_div(height, kMostRows), ceil_div(tasks_for_balance(), side_by_side));
  return round_up(std::max(ceil_div(height, bands), kFewestRows), 2);
}

void run_strips(const FilteredLReluProblem& p, const simd::Kernels& kernels) {
  const simd::StripFilters filters = split_into_phases(p);
  const int64_t deep = ceil_div(p.y.c, simd::kStripChannels);
  const int64_t across = ceil_div(p.y.w, simd::kStripColumns);
  const int64_t rows = rows_of_a_strip(p.y.h, p.y.n * across * deep);
  const int64_t down = ceil_div(p.y.h, rows);
  const int64_t tasks = p.y.n * down * across * deep;
  float* scratch = borrow_scratch(std::min<int64_t>(tasks, thread_count()) * kernels.strip_scratch_floats);
  parallel_for(tasks, [&](int64_t task, int thread) {
    const int64_t row = task / (deep * across) % down * rows;
    const int64_t column = task / deep % across * simd::kStripColumns;
    const simd::Strip strip = {.sample = task / (deep * across * down),
                               .channel = task % deep * simd::kStripChannels,
                               .row = row,
                               .rows = std::min(rows, p.y.h - row),
                               .column = column,
                               .columns = std::min<int64_t>(simd::kStripColumns, p.y.w - column)};
    kernels.filter_strip(p, filters, strip, scratch + thread * kernels.strip_scratch_floats);
  });
}

}  // namespace

void filtered_lrelu(const FilteredLReluProblem& problem, const simd::Kernels& kernels) {
  const detail::Map& y = problem.y;
  with_type(problem.scalar,
            [&]<typename T>() { prefer_huge_pages(y.data, y.n * y.c * y.h * y.w * int64_t{sizeof(T)}); });
  if (suits_strips(problem)) {
    run_strips(problem, kernels);
  } else {
    filtered_lrelu_generic(problem);
  }
}

void filtered_lrelu(const FilteredLReluProblem& problem) { filtered_lrelu(problem, *chosen_instruction_set().kernels); }

}  // namespace gan::ops::cpu
