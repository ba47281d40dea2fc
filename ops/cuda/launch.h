#pragma once

#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

namespace gan::ops::detail {

inline void check_launch(cudaError_t status, c10::Device device) {
  TORCH_CHECK(status == cudaSuccess, "a CUDA kernel did not start on ", device, ": ", cudaGetErrorString(status));
}

/// Enqueues `kKernel(problem, stream)` on that device's current stream.
template <auto kKernel>
constexpr auto kLaunch = [](const auto& problem, c10::Device device) {
  const c10::cuda::CUDAGuard guard(device);
  check_launch(kKernel(problem, c10::cuda::getCurrentCUDAStream()), device);
};

/// The same for a kernel that may decline the problem with cudaErrorNotSupported. Returns whether it took it.
template <auto kKernel>
constexpr auto kTryLaunch = [](const auto& problem, c10::Device device) {
  const c10::cuda::CUDAGuard guard(device);
  const cudaError_t status = kKernel(problem, c10::cuda::getCurrentCUDAStream());
  if (status != cudaErrorNotSupported) check_launch(status, device);
  return status == cudaSuccess;
};

}  // namespace gan::ops::detail
