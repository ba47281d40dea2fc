#include "ops/detail/operator.h"

#include <ATen/core/LegacyTypeDispatch.h>
#include <c10/core/GradMode.h>

#include <algorithm>

namespace gan::ops::detail {
namespace {

bool carries_gradient(const c10::IValue& argument) {
  if (argument.isList()) return needs_gradient(argument.toListRef());
  if (!argument.isTensor() || !argument.toTensor().defined()) return false;
  const at::Tensor& tensor = argument.toTensor();
  return (c10::GradMode::is_enabled() && tensor.requires_grad()) || tensor._fw_grad(/*level=*/0).defined();
}

}  // namespace

bool needs_gradient(c10::ArrayRef<c10::IValue> arguments) { return std::ranges::any_of(arguments, carries_gradient); }

void differentiate_by_decomposition(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
  if (needs_gradient(torch::jit::last(*stack, op.schema().arguments().size()))) {
    const std::string& name = op.schema().name();
    const std::string decomposition = "gan_reference" + name.substr(name.find("::"));
    c10::Dispatcher::singleton().findSchemaOrThrow(decomposition.c_str(), "").callBoxed(stack);
  } else {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    op.redispatchBoxed(keys & c10::after_autograd_keyset, stack);
  }
}

}  // namespace gan::ops::detail
