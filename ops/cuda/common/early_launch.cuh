// Programmatic dependent launch: from sm_90 on, a kernel may start while the one before it ends. That hides the launch
// latency, which is much of a small layer's time.
#pragma once

#include <cuda_runtime.h>

namespace gan::ops::cuda {

/// A kernel that launch_early starts calls this before it touches global memory.
__device__ inline void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

template <typename... Params>
cudaError_t launch_early(void (*kernel)(Params...), dim3 blocks, dim3 threads, int shared_bytes, cudaStream_t stream,
                         const Params&... params) {
  // The code that runs may be PTX for an older card, which does not wait.
  cudaFuncAttributes code{};
  if (const cudaError_t status = cudaFuncGetAttributes(&code, kernel)) return status;
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks, threads, static_cast<size_t>(shared_bytes),
                                  stream, &early,  code.ptxVersion >= 90 ? 1U : 0U};
  return cudaLaunchKernelEx(&config, kernel, params...);
}

}  // namespace gan::ops::cuda
