#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

namespace gan::runtime {

using TensorFunction = std::function<at::Tensor(const at::Tensor&)>;

/// Does what `function` does. After `eager_calls` calls with a GPU tensor of `batch` samples, it captures a CUDA graph
/// and replays that for all such tensors, which must then agree in their other sizes. `function` then gets them in
/// float32, and must not synchronise. The result is for one thread at a time, and is only good until the next call.
TensorFunction replayed(TensorFunction function, int64_t batch, int eager_calls);

}  // namespace gan::runtime
