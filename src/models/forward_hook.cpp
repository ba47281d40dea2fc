#include "models/forward_hook.h"

#include <utility>

namespace gan::models {
namespace {

thread_local const ForwardHook::Function* active_hook = nullptr;

}  // namespace

ForwardHook::ForwardHook(Function function)
    : function_(std::move(function)), outer_(std::exchange(active_hook, &function_)) {}

ForwardHook::~ForwardHook() { active_hook = outer_; }

at::Tensor observed(std::string_view layer, std::string_view step, at::Tensor output) {
  if (active_hook) (*active_hook)(layer, step, output);
  return output;
}

}  // namespace gan::models
