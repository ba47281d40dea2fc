#include "runtime/async_runner.h"

#include <ATen/ops/empty.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <utility>

#include "runtime/gpu.h"

namespace gan::runtime {
namespace {

at::Tensor pinned_like(const at::Tensor& tensor) {
  return at::empty(tensor.sizes(), at::TensorOptions(tensor.scalar_type()).pinned_memory(true));
}

}  // namespace

const Tensors& Pending::wait() const {
  if (arrived_) arrived_->synchronize();
  return on_host_;
}

AsyncRunner::AsyncRunner(c10::Device device, CudaGraph::Network network, bool graph, int64_t map_bytes)
    : device_(device), network_(std::move(network)), map_bytes_(map_bytes) {
  if (device.is_cpu()) return;
  const c10::impl::VirtualGuardImpl backend(device.type());
  backend.getStream(device).synchronize();  // the weights were placed on this one
  compute_ = backend.getNewStream(device);
  copy_ = backend.getNewStream(device);
  if (!graph) return;
  // A graph has its own pool of memory, so the maps are reserved both for the first batch and for the capture.
  const auto with_maps = [this](const Tensors& inputs) {
    reserve_maps();
    return network_(inputs);
  };
  graph_.emplace(device, with_maps, /*eager_calls=*/1);
}

AsyncRunner::~AsyncRunner() {
  // Memory that a stream still uses must not be handed out again. A device that has failed has been reported already.
  try {
    if (compute_) compute_->synchronize();
    if (copy_) copy_->synchronize();
  } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

// libtorch's allocator never joins the blocks that it gets from the driver, so maps that grow from layer to layer would
// each take a new one. Given two that are large enough, it cuts them all from those.
void AsyncRunner::reserve_maps() const {
  constexpr int64_t kRoomForSmallTensors = 16 << 20;
  if (map_bytes_ < kRoomForSmallTensors) return;
  gpu::allocate_workspaces();  // which would keep a block from ever being released
  const auto block = [&] {
    return at::empty({map_bytes_ + kRoomForSmallTensors}, at::TensorOptions(device_).dtype(at::kByte));
  };
  const Tensors both{block(), block()};
}

Tensors AsyncRunner::enqueue(const Tensors& inputs) {
  if (device_.is_cpu()) return network_(inputs);

  Tensors pinned;
  for (const at::Tensor& input : inputs) pinned.push_back(pinned_like(input).copy_(input));
  if (graph_) return (*graph_)(pinned);
  const Tensors placed = moved_to(device_, pinned);
  if (!std::exchange(started_, true)) reserve_maps();
  return network_(placed);
}

Pending AsyncRunner::submit(const Tensors& inputs) {
  const c10::OptionalStreamGuard computing(compute_);
  Pending pending;
  if (device_.is_cpu()) {
    pending.on_host_ = enqueue(inputs);
    return pending;
  }
  // The next replay overwrites a graph's results, so they are copied; and to memory of the other stream, where they do
  // not split the blocks of the maps.
  for (const at::Tensor& result : enqueue(inputs)) {
    at::Tensor kept;
    {
      const c10::StreamGuard copying(*copy_);
      kept = at::empty(result.sizes(), result.options());
    }
    pending.on_device_.push_back(kept.copy_(result));
  }
  c10::Event computed(device_.type());
  computed.record(*compute_);
  computed.block(*copy_);

  const c10::StreamGuard copying(*copy_);
  for (const at::Tensor& result : pending.on_device_) {
    pending.on_host_.push_back(pinned_like(result).copy_(result, /*non_blocking=*/true));
  }
  pending.arrived_.emplace(device_.type()).record(*copy_);
  return pending;
}

Tensors AsyncRunner::run_in_place(const Tensors& inputs) {
  if (device_.is_cpu()) return enqueue(inputs);
  c10::Event earlier_results_used(device_.type());
  earlier_results_used.record(c10::impl::VirtualGuardImpl(device_.type()).getStream(device_));
  earlier_results_used.block(*compute_);
  const c10::StreamGuard computing(*compute_);
  Tensors results = enqueue(inputs);
  compute_->synchronize();
  return results;
}

}  // namespace gan::runtime
