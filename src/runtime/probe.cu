#include "runtime/probe.h"

namespace gan::runtime::gpu {
namespace {

__global__ void nothing() {}

}  // namespace

Code probe() {
  cudaFuncAttributes attributes{};
  if (cudaFuncGetAttributes(&attributes, nothing) != cudaSuccess) {
    cudaGetLastError();
    return Code::kNone;
  }
  return attributes.ptxVersion == attributes.binaryVersion ? Code::kMachine : Code::kPtx;
}

}  // namespace gan::runtime::gpu
