#include "runtime/runner.h"

#include <ATen/ops/empty.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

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

Runner::Runner(c10::Device device, Network network, bool graph)
    : device_(device), network_(std::move(network)), graph_(graph) {
  if (device.is_cpu()) return;
  const c10::impl::VirtualGuardImpl backend(device.type());
  backend.getStream(device).synchronize();  // the weights were placed on this one
  compute_ = backend.getNewStream(device);
  copy_ = backend.getNewStream(device);
}

Runner::~Runner() {
  // Memory that a stream still uses must not be handed out again. A device that has failed has been reported already.
  try {
    if (compute_) compute_->synchronize();
    if (copy_) copy_->synchronize();
  } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

Tensors Runner::enqueue(const Tensors& inputs) {
  if (device_.is_cpu()) return network_(inputs);

  const bool warm = !graph_inputs_.empty();
  Tensors placed = graph_inputs_;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!warm) placed.push_back(at::empty(inputs[i].sizes(), inputs[i].options().device(device_)));
    placed[i].copy_(pinned_like(inputs[i]).copy_(inputs[i]), /*non_blocking=*/true);
  }
  if (!warm) {
    if (graph_) graph_inputs_ = placed;
    return network_(placed);
  }
  if (!replay_) {
    gpu::release_cache();  // a graph cannot reuse what the first batch left
    replay_ = gpu::capture([&] { graph_results_ = network_(graph_inputs_); });
  }
  replay_();
  return graph_results_;
}

Pending Runner::submit(const Tensors& inputs) {
  const c10::OptionalStreamGuard computing(compute_);
  Pending pending;
  if (device_.is_cpu()) {
    pending.on_host_ = enqueue(inputs);
    return pending;
  }
  // The next replay overwrites a graph's results. Copies of the first batch's let its large blocks be released.
  for (const at::Tensor& result : enqueue(inputs)) pending.on_device_.push_back(graph_ ? result.clone() : result);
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

void Runner::run_in_place(const Tensors& inputs) {
  const c10::OptionalStreamGuard computing(compute_);
  enqueue(inputs);
  if (compute_) compute_->synchronize();
}

}  // namespace gan::runtime
