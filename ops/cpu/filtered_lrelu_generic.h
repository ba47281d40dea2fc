#pragma once

#include "ops/detail/problems.h"

namespace gan::ops::cpu {

/// The kernel for whatever the tuned one does not take.
void filtered_lrelu_generic(const detail::FilteredLReluProblem& problem);

}  // namespace gan::ops::cpu
