#include "ops/reference.h"

#include <utility>

namespace gan::ops {
namespace {

thread_local bool use_reference = false, use_exact_convolutions = false;

}  // namespace

ReferenceScope::ReferenceScope(bool enabled) : before_(std::exchange(use_reference, enabled)) {}
ReferenceScope::~ReferenceScope() { use_reference = before_; }
bool ReferenceScope::active() { return use_reference; }

ExactConvolutionScope::ExactConvolutionScope() : before_(std::exchange(use_exact_convolutions, true)) {}
ExactConvolutionScope::~ExactConvolutionScope() { use_exact_convolutions = before_; }
bool ExactConvolutionScope::active() { return use_exact_convolutions || use_reference; }

}  // namespace gan::ops
