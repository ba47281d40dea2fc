#pragma once

#include <vector>

#include "ops/detail/problems.h"

namespace gan::ops::detail {

/// The filter f[a, b] = y[a] * x[b].
struct SeparableTerm {
  std::vector<float> y, x;
};

/// The fewest terms, largest first and at least one, whose sum differs from `filter` by at most `tolerance` times the
/// filter's Frobenius norm. That ratio is the relative error of the filtered result on white noise.
/// The taps must be on the host. A separable filter is its own single term.
std::vector<SeparableTerm> separable_terms(const Filter& filter, double tolerance);

}  // namespace gan::ops::detail
