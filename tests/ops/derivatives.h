// Derivatives of the operators by autograd, and their comparison with those of the decompositions.
#pragma once

#include <functional>
#include <vector>

#include "ops/filtered_lrelu.h"
#include "tests/ops/support.h"

namespace gan::test {

/// `b` may be none. It must work on any device and in any type.
using OpCall = std::function<at::Tensor(const at::Tensor& x, const std::optional<at::Tensor>& b)>;

/// A filter that an operator takes with x: as it is, unless x is on the CPU.
inline std::optional<at::Tensor> beside(const at::Tensor& x, const std::optional<at::Tensor>& f) {
  return f && x.is_cpu() ? std::optional(f->cpu()) : f;
}

OpCall filtered_lrelu_with(const ops::FilteredLReluOptions& options);

/// The gradient of the sum of weight * output for each input, itself differentiable. Zeros where there is none.
std::vector<at::Tensor> gradients(const std::vector<at::Tensor>& outputs, const std::vector<at::Tensor>& weights,
                                  const std::vector<at::Tensor>& inputs);

/// Holds the result and its derivatives of three orders to those of the decomposition on the CPU in float64. The
/// tolerance is a share of each one's largest value. The upstream gradients come in any layout.
void expect_derivatives_as_decomposed(const OpCall& call, const at::Tensor& x, const std::optional<at::Tensor>& b,
                                      double tolerance, Draw& draw);

/// Rounds in place to the multiples of `step`, up to three of them. Sums of products of such values are exact in every
/// type, so a kernel and its decomposition agree on which side of a kink each lies.
at::Tensor on_grid(const at::Tensor& values, double step);

}  // namespace gan::test
