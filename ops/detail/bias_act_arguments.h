// What bias_act and its gradient share.
#pragma once

#include <string_view>

#include "ops/detail/arguments.h"

namespace gan::ops::detail {

/// Checks the arguments and fills in the defaults. The pointers and the counts are left for the caller.
BiasActProblem resolve_bias_act(const at::Tensor& x, const OptionalTensor& b, int64_t dim, std::string_view act,
                                std::optional<double> alpha, std::optional<double> gain, std::optional<double> clamp);

/// Sets the result, which is dense, and the counts that follow from its layout.
void place_result(BiasActProblem& problem, const at::Tensor& y, std::optional<int64_t> bias_dim);

}  // namespace gan::ops::detail
