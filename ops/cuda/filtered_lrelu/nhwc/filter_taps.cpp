#include "ops/cuda/filtered_lrelu/nhwc/filter_taps.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "ops/detail/separable_terms.h"

namespace gan::ops::cuda::nhwc {
namespace {

constexpr double kLargestHalf = 65504;

/// Rounds the taps to float16. Each tap's rounding error goes to the next smaller tap of its phase, so that a flat map
/// keeps its level: that error would have the same sign everywhere, and add up over the layers.
TapRow round_taps(std::vector<float> taps, bool flip, int phases, double gain) {
  if (!flip) std::ranges::reverse(taps);
  std::vector<size_t> largest_first(taps.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater{}, [&](size_t i) { return std::abs(taps[i]); });

  TapRow row{};
  std::vector<double> carry(phases);
  for (const size_t i : largest_first) {
    const double wanted = taps[i] * gain + carry[i % phases];
    row.taps[i] = __double2half(wanted);
    carry[i % phases] = wanted - __half2float(row.taps[i]);
  }
  return row;
}

double sum(const std::vector<float>& taps) { return std::accumulate(taps.begin(), taps.end(), 0.0); }

/// The factor that restores a low-pass filter's DC gain after its smallest separable terms are dropped.
double level_correction(const detail::Filter& filter, const std::vector<detail::SeparableTerm>& terms) {
  if (filter.separable) return 1;
  double kept = 0;
  for (const detail::SeparableTerm& term : terms) kept += sum(term.y) * sum(term.x);
  const double correction = std::accumulate(filter.taps, filter.taps + ptrdiff_t{kDownTaps} * kDownTaps, 0.0) / kept;
  return std::abs(correction - 1) < kTermTolerance ? correction : 1;
}

/// The most by which a pass of these taps can magnify its input.
double largest_gain(const TapRow& row, int phases) {
  std::vector<double> sums(phases);
  for (size_t i = 0; i < std::size(row.taps); ++i) sums[i % phases] += std::abs(__half2float(row.taps[i]));
  return std::ranges::max(sums);
}

bool suits(const detail::FilteredLReluProblem& p) {
  // Beyond this slope, t + fold * |t| would lose the positive side to cancellation.
  constexpr double kSteepestSlope = 4;
  const detail::Filter& up = p.up_filter;
  const detail::Filter& down = p.down_filter;
  return (p.up == 2 || p.up == 4) && up.on_host && up.separable && up.width == kTapsPerPhase * p.up && p.down == 2 &&
         down.on_host && down.height == kDownTaps && down.width == kDownTaps && p.slope <= kSteepestSlope;
}

}  // namespace

std::optional<FilterTaps> filter_taps(const detail::FilteredLReluProblem& problem) {
  if (!suits(problem)) return std::nullopt;
  const std::vector<detail::SeparableTerm> terms = detail::separable_terms(problem.down_filter, kTermTolerance);
  if (terms.size() > kMostTerms) return std::nullopt;

  FilterTaps result{};
  result.fold = __half2half2(__double2half((1 - problem.slope) / (1 + problem.slope)));
  // With no clamp, an overflow must stay infinite.
  result.clamp = __half2half2(__double2half(problem.clamp <= kLargestHalf ? problem.clamp : HUGE_VAL));

  const std::vector<float> up(problem.up_filter.taps, problem.up_filter.taps + problem.up_filter.width);
  const double activation_gain = problem.gain / (1 + __low2float(result.fold));
  result.up_y = round_taps(up, problem.flip, problem.up, problem.up);
  result.up_x = round_taps(up, problem.flip, problem.up, problem.up * activation_gain);
  constexpr double kRoomForRounding = 1.01;
  const double reach = kRoomForRounding * largest_gain(result.up_y, problem.up) *
                       largest_gain(result.up_x, problem.up) * (1 + std::abs(__low2float(result.fold)));
  result.harmless = __double2half(__low2float(result.clamp) / reach);

  result.terms = static_cast<int>(terms.size());
  const double correction = level_correction(problem.down_filter, terms);
  for (int i = 0; i < result.terms; ++i) {
    result.down_y[i] = round_taps(terms[i].y, problem.flip, 1, correction);
    result.down_x[i] = round_taps(terms[i].x, problem.flip, 1, 1);
  }
  return result;
}

}  // namespace gan::ops::cuda::nhwc
