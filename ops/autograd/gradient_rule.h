// Autograd for the operators whose first gradient has kernels of its own. A generator's weights are constants, so
// these rules keep and compute only what the gradients of its maps and styles need.
#pragma once

#include <functional>
#include <vector>

#include "ops/detail/arguments.h"

namespace gan::ops::detail {

using Tensors = std::vector<at::Tensor>;

/// One call of an operator, as functions of its tensors. An absent tensor is undefined.
struct GradientRule {
  /// The number of leading inputs that `gradient` serves. The others are constants.
  size_t variables;
  /// Calls the operator.
  std::function<Tensors(const Tensors& inputs)> run;
  /// Computes the same from differentiable parts.
  std::function<Tensors(const Tensors& inputs)> in_steps;
  /// Gives the variables' gradients from the results'. It may leave out that of a variable that needs none.
  std::function<Tensors(const Tensors& inputs, const Tensors& gradients)> gradient;
  /// Whether the results are linear in the one variable. That is then not kept, and `gradient` serves every order.
  bool linear = false;
};

/// Runs the operator under autograd. `in_steps` takes over where the rule does not reach: for a constant that needs a
/// gradient, for higher orders, in forward mode and under torch.func.
Tensors differentiate(const Tensors& inputs, const GradientRule& rule);

inline bool wants_gradient(const at::Tensor& input) { return input.defined() && input.requires_grad(); }

}  // namespace gan::ops::detail
