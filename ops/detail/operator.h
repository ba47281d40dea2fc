#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <string>
#include <type_traits>

#include "ops/reference.h"

namespace gan::ops::detail {

/// Whether autograd must record a call with these arguments.
bool needs_gradient(c10::ArrayRef<c10::IValue> arguments);

/// An autograd kernel: the decomposition if a gradient is needed, and otherwise the operator's own kernel.
void differentiate_by_decomposition(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack);

/// Defines `gan::NAME` and its decomposition `gan_reference::NAME`, and calls the one that ReferenceScope selects.
/// The decomposition also serves `gan::NAME` on every device that registers no kernel of its own, and gives the
/// gradients unless there is a `with_gradients`.
template <typename Signature>
class Operator {
 public:
  Operator(const std::string& name, const std::string& signature, Signature* decomposition,
           std::type_identity_t<Signature>* with_gradients = nullptr)
      : fused_("gan", name, signature), reference_("gan_reference", name, signature) {
    fused_.library.impl(name.c_str(), c10::DispatchKey::CompositeExplicitAutograd, decomposition);
    fused_.library.impl(name.c_str(), c10::DispatchKey::Autograd,
                        with_gradients != nullptr
                            ? torch::CppFunction(with_gradients)
                            : torch::CppFunction::makeFromBoxedFunction<differentiate_by_decomposition>());
    reference_.library.impl(name.c_str(), c10::DispatchKey::CompositeImplicitAutograd, decomposition);
  }

  template <typename... Arguments>
  auto operator()(const Arguments&... arguments) const {
    return (ReferenceScope::active() ? reference_ : fused_).handle.call(arguments...);
  }

 private:
  struct Entry {
    Entry(const std::string& space, const std::string& name, const std::string& signature)
        : library(torch::Library::FRAGMENT, space, std::nullopt, __FILE__, __LINE__),
          handle(define(space + "::" + name, signature)) {}

    c10::TypedOperatorHandle<Signature> define(const std::string& name, const std::string& signature) {
      library.def((name + signature).c_str());
      return c10::Dispatcher::singleton().findSchemaOrThrow(name.c_str(), "").template typed<Signature>();
    }

    torch::Library library;
    c10::TypedOperatorHandle<Signature> handle;
  };

  Entry fused_, reference_;
};

}  // namespace gan::ops::detail
