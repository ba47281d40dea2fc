#include "ops/autograd/gradient_rule.h"

#include <ATen/TensorSubclassLikeUtils.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <span>

#include "ops/autograd/context.h"

namespace gan::ops::detail {
namespace {

/// The variables' gradients through `in_steps`, which are themselves differentiable.
Tensors gradients_in_steps(const GradientRule& rule, Tensors inputs, const Tensors& gradients) {
  // One input may descend from another. Its alias does not, so each gets its partial derivative.
  Tensors variables;
  for (at::Tensor& input : inputs) {
    if (wants_gradient(input)) variables.push_back(input = input.alias());
  }
  Tensors results, weights;
  for (size_t i = 0; const at::Tensor& result : rule.in_steps(inputs)) {
    if (result.requires_grad()) {
      results.push_back(result);
      weights.push_back(gradients[i]);
    }
    ++i;
  }
  const Tensors found = torch::autograd::grad(results, variables, weights, /*retain_graph=*/true,
                                              /*create_graph=*/true, /*allow_unused=*/true);
  for (auto next = found.begin(); at::Tensor& input : inputs) input = wants_gradient(input) ? *next++ : at::Tensor();
  return inputs;
}

struct KeptRule {
  GradientRule rule;
  std::vector<size_t> places;  ///< of the node's inputs among the rule's
};

/// A node takes no undefined input, so it gets the `present` ones apart from the whole list.
struct ByRule : torch::autograd::Function<ByRule> {
  static variable_list forward(AutogradContext* context, at::TensorList /*present*/, const Tensors* inputs,
                               const KeptRule& kept) {
    Tensors saved = *inputs;
    if (kept.rule.linear) saved.front().reset();
    context->save_for_backward(saved);
    keep_settings(context, kept);
    const BelowAutograd below;
    return kept.rule.run(*inputs);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto& [rule, places] = kept_settings<KeptRule>(context);
    const Tensors inputs = context->get_saved_variables();
    Tensors all = c10::GradMode::is_enabled() && !rule.linear ? gradients_in_steps(rule, inputs, gradients)
                                                              : rule.gradient(inputs, gradients);
    all.resize(inputs.size());
    variable_list results(places.size() + 2);
    std::ranges::transform(places, results.begin(), [&](size_t place) { return all[place]; });
    return results;
  }
};

}  // namespace

Tensors differentiate(const Tensors& inputs, const GradientRule& rule) {
  Tensors present;
  KeptRule kept{rule, {}};
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].defined()) continue;
    present.push_back(inputs[i]);
    kept.places.push_back(i);
  }
  if (std::ranges::any_of(present, [](const at::Tensor& input) { return input._fw_grad(/*level=*/0).defined(); })) {
    return rule.in_steps(inputs);
  }
  if (!c10::GradMode::is_enabled() || std::ranges::none_of(present, wants_gradient)) {
    const BelowAutograd below;
    return rule.run(inputs);
  }
  if (std::ranges::any_of(std::span(inputs).subspan(rule.variables), wants_gradient) ||
      at::areAnyTensorSubclassLike(present)) {
    return rule.in_steps(inputs);
  }
  return ByRule::apply(at::TensorList(present), &inputs, kept);
}

}  // namespace gan::ops::detail
