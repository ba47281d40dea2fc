#include "ops/cuda/kernels.h"

namespace gan::ops::cuda {
namespace {

__global__ void nothing() {}

}  // namespace

cudaError_t probe() {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, nothing);
  return cudaGetLastError();
}

}  // namespace gan::ops::cuda
