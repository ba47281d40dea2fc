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

}  // namespace gan::ops::detail
