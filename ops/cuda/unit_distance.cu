// Computes  one stage of LPIPS, or its gradient, in float32.
// Tiling    Eight lanes lie across a pixel, and go over its channels three times: for its length, for its sum, and for
//           the gradient. The L1 cache serves the later turns. Each block leaves one sum, so no atomics are needed.
// Traffic   One read of x and of `other`, and for the gradient one write. Memory-bound.
#include "ops/cuda/common/elements.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::UnitDistanceProblem;

constexpr int kLanes = 8, kPixels = kBlockThreads / kLanes;
constexpr int kVec = 4;

__device__ float across_pixel(float value) {
  for (int distance = kLanes / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(kAllLanes, value, distance);
  return value;
}

template <typename T>
__device__ Pack<T, kVec> pack_at(const T* from) {
  return *reinterpret_cast<const Pack<T, kVec>*>(from);
}

/// Returns this lane's share of a pixel's distance, or writes its share of the gradient. A lane past the last pixel
/// comes with no `channels`, so that it takes part in the shuffles.
template <typename T, bool kGradient>
__device__ float visit_pixel(const UnitDistanceProblem& p, int64_t offset, int channels, float scale) {
  const T* const x = static_cast<const T*>(p.x.data) + offset;
  const int first = static_cast<int>(threadIdx.x) % kLanes * kVec;
  float squares = 0;
  for (int c = first; c < channels; c += kLanes * kVec) {
    for (const float value : pack_at(x + c).values) squares += value * value;
  }
  const float length = sqrtf(across_pixel(squares));
  const float inverse = length == 0 ? 0 : 1 / (length + detail::kUnitEpsilon);

  // Calls `use(i, unit, difference, weight)` for a pack's channels.
  const auto for_each = [&](int c, const auto& use) {
    const Pack<T, kVec> values = pack_at(x + c);
    const Pack<float, kVec> others = pack_at(p.other + offset + c);
    for (int i = 0; i < kVec; ++i) {
      const float unit = static_cast<float>(values.values[i]) * inverse;
      use(i, unit, unit - others.values[i], __ldg(p.weight + c + i));
    }
  };
  float sum = 0;
  for (int c = first; c < channels; c += kLanes * kVec) {
    for_each(c, [&](int, float unit, float difference, float weight) {
      sum += weight * difference * (kGradient ? unit : difference);
    });
  }
  if constexpr (kGradient) {
    const float along_unit = across_pixel(sum);
    for (int c = first; c < channels; c += kLanes * kVec) {
      float gradients[kVec];
      for_each(c, [&](int i, float unit, float difference, float weight) {
        gradients[i] = (weight * difference - unit * along_unit) * inverse * scale;
      });
      store_pack(gradients, static_cast<T*>(p.dx) + offset + c);
    }
  }
  return sum;
}

template <typename T, bool kGradient>
__global__ void __launch_bounds__(kBlockThreads) unit_distance_kernel(const __grid_constant__ UnitDistanceProblem p) {
  const int64_t n = blockIdx.y, pixels = p.x.h * p.x.w;
  const float scale = (kGradient ? 2 * p.dy[n] : 1) / static_cast<float>(pixels);
  float sum = 0;
  for (int64_t start = int64_t{blockIdx.x} * kPixels; start < pixels; start += int64_t{gridDim.x} * kPixels) {
    const int64_t pixel = start + threadIdx.x / kLanes;
    sum +=
        visit_pixel<T, kGradient>(p, (n * pixels + pixel) * p.x.c, pixel < pixels ? static_cast<int>(p.x.c) : 0, scale);
  }
  if constexpr (!kGradient) {
    __shared__ float warps[kBlockThreads / 32];
    sum = warp_sum(sum);
    if (lane_index() == 0) warps[threadIdx.x / 32] = sum;
    __syncthreads();
    sum = warp_sum(lane_index() < kBlockThreads / 32 ? warps[lane_index()] : 0);
    if (threadIdx.x == 0) p.sums.data[n * p.sums.parts + blockIdx.x] = sum * scale;
  }
}

template <typename T>
cudaError_t launch(const UnitDistanceProblem& p, cudaStream_t stream) {
  const auto kernel = p.dx != nullptr ? unit_distance_kernel<T, true> : unit_distance_kernel<T, false>;
  kernel<<<dim3(p.sums.parts, p.x.n), kBlockThreads, 0, stream>>>(p);
  return cudaGetLastError();
}

}  // namespace

cudaError_t unit_distance(const UnitDistanceProblem& problem, cudaStream_t stream) {
  return problem.scalar == Scalar::kHalf ? launch<__half>(problem, stream) : launch<float>(problem, stream);
}

}  // namespace gan::ops::cuda
