#pragma once

#include "ops/detail/problems.h"

namespace gan::ops::cpu {

/// Runs the generic kernel, which takes any type, strides, factors and filters.
void filtered_lrelu_generic(const detail::FilteredLReluProblem& problem);

}  // namespace gan::ops::cpu
