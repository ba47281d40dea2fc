// Feeds batches from the host through a network and brings the results back, without waiting for the device.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/Event.h>
#include <c10/core/Stream.h>

#include <optional>

#include "runtime/cuda_graph.h"

namespace gan::runtime {

/// Results on their way to the host.
class Pending {
 public:
  /// The results as CPU tensors, once they have arrived.
  const Tensors& wait() const;

 private:
  friend class AsyncRunner;
  Tensors on_device_;  // kept until they have been copied
  Tensors on_host_;
  std::optional<c10::Event> arrived_;
};

/// On a GPU the network has a stream of its own, and results cross to pinned memory on another while the next batch
/// runs.
class AsyncRunner {
 public:
  /// With `graph`, the second batch is captured as a CUDA graph and later ones replay it, so all must have one shape.
  /// `map_bytes` is the size of the largest tensor of a network that holds two at a time, or 0.
  AsyncRunner(c10::Device device, CudaGraph::Network network, bool graph, int64_t map_bytes);
  ~AsyncRunner();
  AsyncRunner(const AsyncRunner&) = delete;
  AsyncRunner& operator=(const AsyncRunner&) = delete;

  /// Starts a batch of CPU tensors, and does not wait for a GPU.
  Pending submit(const Tensors& inputs);

  /// Runs a batch and waits for it, leaving the results on the device. They serve any work that the caller
  /// enqueues on its own stream before the next call.
  Tensors run_in_place(const Tensors& inputs);

 private:
  /// The results are good until the next call.
  Tensors enqueue(const Tensors& inputs);
  void reserve_maps() const;

  c10::Device device_;
  CudaGraph::Network network_;
  std::optional<CudaGraph> graph_;
  int64_t map_bytes_;
  bool started_ = false;
  std::optional<c10::Stream> compute_, copy_;
};

}  // namespace gan::runtime
