// What the autograd functions share.
#pragma once

#include <ATen/core/LegacyTypeDispatch.h>
#include <torch/csrc/autograd/custom_function.h>

#include "ops/detail/arguments.h"

namespace gan::ops::detail {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// While this guard lives, a call to an operator skips autograd and goes to its kernel.
using BelowAutograd = at::AutoDispatchBelowADInplaceOrView;

template <typename Settings>
struct KeptSettings : torch::CustomClassHolder {
  explicit KeptSettings(Settings given) : settings(std::move(given)) {}
  Settings settings;
};

/// Keeps the arguments that take no gradient for the backward pass.
template <typename Settings>
void keep_settings(AutogradContext* context, const Settings& settings) {
  context->saved_data["settings"] = c10::IValue::make_capsule(c10::make_intrusive<KeptSettings<Settings>>(settings));
}

template <typename Settings>
const Settings& kept_settings(AutogradContext* context) {
  return static_cast<const KeptSettings<Settings>&>(*context->saved_data["settings"].toCapsule()).settings;
}

/// A filter to save beside the settings that hold it, so that autograd refuses a backward pass if it has changed.
/// Undefined for none, and for an inference tensor, which autograd cannot watch.
inline at::Tensor watched(const OptionalTensor& filter) {
  return given(filter) && !filter->is_inference() ? *filter : at::Tensor();
}

/// A gradient's operator returns a map and that map's sum along `dim`. This is what flows back into the map from both.
/// The context must have made the gradients of unused results zero.
inline at::Tensor through_sum(const variable_list& gradients, int64_t dim, bool summed) {
  return summed ? gradients[0].add(along(gradients[1], dim, gradients[0].dim())) : gradients[0];
}

}  // namespace gan::ops::detail
