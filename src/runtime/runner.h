// Feeds batches from the host through a network and brings the results back, without waiting for the device.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/Event.h>
#include <c10/core/Stream.h>

#include <functional>
#include <optional>
#include <vector>

namespace gan::runtime {

using Tensors = std::vector<at::Tensor>;

/// Results on their way to the host.
class Pending {
 public:
  /// The results as CPU tensors, once they have arrived.
  const Tensors& wait() const;

 private:
  friend class Runner;
  Tensors on_device_;  // kept until they have been copied
  Tensors on_host_;
  std::optional<c10::Event> arrived_;
};

/// On a GPU the network has a stream of its own, and results cross to pinned memory on another while the next batch
/// runs.
class Runner {
 public:
  using Network = std::function<Tensors(const Tensors&)>;

  /// With `graph`, the second batch is captured as a CUDA graph and later ones replay it, so all must have one shape.
  /// `map_bytes` is the largest tensor of a network that holds two at a time, or 0.
  Runner(c10::Device device, Network network, bool graph, int64_t map_bytes);
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// `inputs` are CPU tensors.
  Pending submit(const Tensors& inputs);

  /// Runs a batch and waits for it, leaving the results on the device.
  void run_in_place(const Tensors& inputs);

 private:
  /// The results are good until the next call.
  Tensors enqueue(const Tensors& inputs);
  void reserve_maps() const;

  c10::Device device_;
  Network network_;
  bool graph_;
  int64_t map_bytes_;
  bool started_ = false;
  std::optional<c10::Stream> compute_, copy_;
  Tensors graph_inputs_, graph_results_;
  std::function<void()> replay_;
};

}  // namespace gan::runtime
