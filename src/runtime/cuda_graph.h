#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <vector>

namespace gan::runtime {

using Tensors = std::vector<at::Tensor>;

/// Runs a network as it is for its first calls, then captures it as a CUDA graph, and replays that for all later calls.
/// An object serves one thread at a time.
class CudaGraph {
 public:
  /// A network enqueues its work on the current stream, and must not synchronise.
  using Network = std::function<Tensors(const Tensors&)>;

  /// `eager_calls` is at least 1, since a network chooses its kernels and takes its workspaces in its first call.
  CudaGraph(c10::Device device, Network network, int eager_calls)
      : device_(device), network_(std::move(network)), eager_calls_(eager_calls) {}

  /// The inputs lie on the device or in pinned memory, and have the same shapes and types in every call. The results
  /// are good until the next call.
  Tensors operator()(const Tensors& inputs);

 private:
  void capture(const Tensors& examples);

  c10::Device device_;
  Network network_;
  int eager_calls_;
  Tensors inputs_, results_;
  std::function<void()> replay_;
};

/// Enqueues the copies of `tensors` to the device.
Tensors moved_to(c10::Device device, Tensors tensors);

}  // namespace gan::runtime
