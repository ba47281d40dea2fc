#include "ops/reference.h"

#include <utility>

namespace gan::ops {
namespace {

thread_local bool use_reference = false;

}  // namespace

ReferenceScope::ReferenceScope(bool enabled) : before_(std::exchange(use_reference, enabled)) {}
ReferenceScope::~ReferenceScope() { use_reference = before_; }
bool ReferenceScope::active() { return use_reference; }

}  // namespace gan::ops
