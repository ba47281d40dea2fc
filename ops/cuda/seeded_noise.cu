// Computes  standard normal values from a hash of the seed, the layer and the place.
// Tiling    Four values for each thread.
// Traffic   One write. Bound by the logarithm and the cosine.
#include "ops/cuda/common/elements.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

__device__ uint64_t hashed(uint64_t position) {
  uint64_t x = position * 0x9E3779B97F4A7C15;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

__global__ void __launch_bounds__(kBlockThreads) seeded_noise_kernel(const detail::SeededNoiseProblem p) {
  constexpr int kBits = 23;
  constexpr float kTwoPi = 6.283185307179586F;
  const auto uniform = [](uint64_t bits) { return (static_cast<float>(static_cast<int>(bits)) + 0.5F) / (1 << kBits); };
  for (int64_t n = blockIdx.y; n < p.samples; n += gridDim.y) {
    const uint64_t start = hashed(p.seeds[n] + ((p.layer + 1) << 32));
    for (int64_t i = grid_thread(); i < p.pixels; i += grid_threads()) {
      const uint64_t bits = hashed(start + i);
      p.y[n * p.pixels + i] =
          sqrtf(-2 * logf(uniform(bits >> (64 - kBits)))) * cosf(kTwoPi * uniform(bits & ((1 << kBits) - 1)));
    }
  }
}

}  // namespace

cudaError_t seeded_noise(const detail::SeededNoiseProblem& problem, cudaStream_t stream) {
  constexpr int kValuesOfAThread = 4;
  const dim3 grid(grid_for_threads(ceil_div(problem.pixels, kValuesOfAThread)),
                  std::min(problem.samples, kLargestGridSide));
  seeded_noise_kernel<<<grid, kBlockThreads, 0, stream>>>(problem);
  return cudaGetLastError();
}

}  // namespace gan::ops::cuda
