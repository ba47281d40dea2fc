#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include <string>

#include "ops/reference.h"

namespace gan::ops::detail {

/// Defines `gan::NAME` and its decomposition `gan_reference::NAME`, and calls the one that ReferenceScope selects.
/// The decomposition also serves `gan::NAME` on every device that registers no kernel of its own.
template <typename Signature>
class Operator {
 public:
  Operator(const std::string& name, const std::string& signature, Signature* decomposition)
      : fused_("gan", name, signature), reference_("gan_reference", name, signature) {
    fused_.library.impl(name.c_str(), c10::DispatchKey::CompositeExplicitAutograd, decomposition);
    fused_.library.impl(name.c_str(), c10::DispatchKey::Autograd, torch::autograd::autogradNotImplementedFallback());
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
