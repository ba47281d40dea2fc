#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#include <cuda_runtime_api.h>

#include <cstdlib>

#include "base/text.h"
#include "runtime/gpu.h"
#include "runtime/probe.h"

namespace gan::runtime::gpu {
namespace {

namespace allocator = c10::cuda::CUDACachingAllocator;

/// Each graph holds a copy, so that the count tells whether any is alive.
std::shared_ptr<const bool> workspace_lease() {
  static const auto lease = std::make_shared<const bool>();
  return lease;
}

int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

std::string version_text(int version) { return concat(version / 1000, ".", version % 1000 / 10); }

c10::CachingAllocator::Stat reserved(c10::Device device) {
  return allocator::getDeviceStats(device.index()).reserved_bytes[0];
}

}  // namespace

std::string cuda_version() { return version_text(CUDART_VERSION); }
std::string architectures() { return GAN_CUDA_ARCHS_TEXT; }

std::optional<std::string> why_none() {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaSuccess && devices > 0) return std::nullopt;
  if (driver_version() == 0) return "there is no NVIDIA driver";
  if (status == cudaErrorInsufficientDriver) {
    return concat("the NVIDIA driver is for CUDA ", version_text(driver_version()), " and this build needs ",
                  cuda_version(), "; update the driver");
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {  // An empty value hides every card.
    return concat("CUDA finds no card with CUDA_VISIBLE_DEVICES=\"", visible, '"');
  }
  return concat("CUDA says: ", cudaGetErrorString(status), "; see whether nvidia-smi lists the card");
}

int count() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess ? devices : 0;
}

Gpu describe(int index) {
  cudaDeviceProp card{};
  C10_CUDA_CHECK(cudaGetDeviceProperties(&card, index));
  return {card.name, 10 * card.major + card.minor, static_cast<int64_t>(card.totalGlobalMem)};
}

std::optional<std::string> why_unusable(int index) {
  if (const cudaError_t status = cudaSetDevice(index); status != cudaSuccess) {
    cudaGetLastError();
    return concat("cuda:", index, " does not start: ", cudaGetErrorString(status), "; see what nvidia-smi says of it");
  }
  if (probe() != Code::kNone) return std::nullopt;
  const Gpu card = describe(index);
  constexpr int kOldest = 75;
  return concat(card.name, " is sm_", card.capability, " and this build has code for ", architectures(), "; ",
                card.capability < kOldest ? "CUDA 13 supports no card this old" : "run `make` on this machine");
}

bool runs_from_ptx() { return probe() == Code::kPtx; }

std::string fingerprint(c10::Device device) {
  return concat(describe(device.index()).name, ", driver ", version_text(driver_version()), ", cuDNN ",
                at::detail::getCUDAHooks().versionCuDNN());
}

int64_t available_bytes(c10::Device device) {
  const c10::cuda::CUDAGuard guard(device);
  size_t free = 0;
  size_t total = 0;
  C10_CUDA_CHECK(cudaMemGetInfo(&free, &total));
  return static_cast<int64_t>(free);
}

int64_t peak_reserved_bytes(c10::Device device) { return reserved(device).peak; }
void reset_peak(c10::Device device) { allocator::resetPeakStats(device.index()); }

void allocate_workspaces() {
  at::cuda::getCurrentCUDABlasHandle();
  at::cuda::getCUDABlasLtWorkspace();
}

void release_workspaces() {
  constexpr int kCopiesWithoutAGraph = 2;  // the original, and the one that is being asked
  if (workspace_lease().use_count() == kCopiesWithoutAGraph) at::cuda::clearCublasWorkspaces();
}

void release_cache() { allocator::emptyCache(); }

std::function<void()> capture(const std::function<void()>& work) {
  const auto graph = std::make_shared<at::cuda::CUDAGraph>();
  // Other threads go on freeing pinned memory meanwhile.
  graph->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
  try {
    work();
  } catch (...) {
    graph->capture_end();
    throw;
  }
  graph->capture_end();
  return [graph, lease = workspace_lease()] { graph->replay(); };
}

}  // namespace gan::runtime::gpu
