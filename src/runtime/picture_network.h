// A fixed network as a function of a batch of pictures, with float32 standing by.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <string>

#include "runtime/options.h"

namespace gan::runtime {

using PictureNetwork = std::function<at::Tensor(const at::Tensor&)>;
using NetworkBuilder = std::function<PictureNetwork(at::ScalarType type)>;

/// Builds the network for maps of `type`, on the operators that `options` ask for. Each picture that it gives no finite
/// values for goes through the float32 network. `origin` is what messages call the model.
PictureNetwork with_float32_fallback(const NetworkBuilder& build, at::ScalarType type, const Options& options,
                                     const std::string& origin);

/// Throws a UserError, which names no file, unless every value is finite.
void require_finite(const at::Tensor& values, const char* network);

}  // namespace gan::runtime
