#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <string_view>

namespace gan::models {

/// While one lives, the networks that this thread runs show it each layer's output as soon as that is enqueued.
/// The benchmark times the layers with it, and the tests compare the outputs with the originals'.
class ForwardHook {
 public:
  /// `layer` is a name of the checkpoint. `step` names a pass within the layer, or is empty for a whole layer.
  using Function = std::function<void(std::string_view layer, std::string_view step, const at::Tensor& output)>;

  explicit ForwardHook(Function function);
  ~ForwardHook();
  ForwardHook(const ForwardHook&) = delete;
  ForwardHook& operator=(const ForwardHook&) = delete;

 private:
  Function function_;
  const Function* outer_;
};

/// Shows `output` to this thread's hook, if it has one, and returns it.
at::Tensor observed(std::string_view layer, std::string_view step, at::Tensor output);

}  // namespace gan::models
