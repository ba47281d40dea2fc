#include "runtime/cuda_graph.h"

#include <ATen/ops/empty_like.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include "runtime/gpu.h"

namespace gan::runtime {

Tensors moved_to(c10::Device device, Tensors tensors) {
  for (at::Tensor& tensor : tensors) tensor = tensor.to(tensor.options().device(device), /*non_blocking=*/true);
  return tensors;
}

Tensors CudaGraph::operator()(const Tensors& inputs) {
  if (eager_calls_ > 0) {
    --eager_calls_;
    return network_(moved_to(device_, inputs));
  }
  if (!replay_) capture(inputs);
  for (size_t i = 0; i < inputs.size(); ++i) inputs_[i].copy_(inputs[i], /*non_blocking=*/true);
  replay_();
  return results_;
}

void CudaGraph::capture(const Tensors& examples) {
  gpu::release_cache();  // A graph cannot reuse the memory that the eager calls have left.
  inputs_.clear();
  for (const at::Tensor& example : examples)
    inputs_.push_back(at::empty_like(example, example.options().device(device_)));

  // The default stream cannot be captured.
  const c10::impl::VirtualGuardImpl backend(device_.type());
  const c10::Stream current = backend.getStream(device_);
  const c10::StreamGuard capturing(current == backend.getDefaultStream(device_) ? backend.getNewStream(device_)
                                                                                : current);
  gpu::allocate_workspaces();
  replay_ = gpu::capture([&] { results_ = network_(inputs_); });
}

}  // namespace gan::runtime
