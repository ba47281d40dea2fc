// What the kernels share: element types, 16-byte accesses, and launch sizes.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "ops/detail/problems.h"

namespace gan::ops::cuda {

using detail::Map;
using detail::Scalar;

/// The type that arithmetic on T is done in.
template <typename T>
using Compute = std::conditional_t<std::is_same_v<T, double>, double, float>;

/// Calls `launch` with a value of the type that `scalar` names.
template <typename Launch>
cudaError_t with_scalar(Scalar scalar, const Launch& launch) {
  switch (scalar) {
    case Scalar::kHalf:
      return launch(__half{});
    case Scalar::kBFloat16:
      return launch(__nv_bfloat16{});
    case Scalar::kFloat:
      return launch(float{});
    case Scalar::kDouble:
      return launch(double{});
  }
  return cudaErrorInvalidValue;
}

/// kCount elements that move in one access.
template <typename T, int kCount>
struct alignas(sizeof(T) * kCount) Pack {
  T values[kCount];
};

template <typename T>
constexpr int kPer16Bytes = 16 / sizeof(T);

/// A pack as whole registers. The compiler gives each 16-bit element of a Pack a register of its own.
template <typename T, int kCount>
using Words = std::conditional_t<sizeof(T) * kCount == 16, uint4, std::conditional_t<kCount == 1, T, uint2>>;

template <typename To, typename From>
__device__ To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  return *reinterpret_cast<const To*>(&from);
}

/// Loads a pack through the read-only cache, so no thread of this kernel may write that memory.
template <int kCount, typename T>
__device__ Words<T, kCount> load_words(const T* from) {
  return __ldg(reinterpret_cast<const Words<T, kCount>*>(from));
}

/// Rounds the values to T, and stores them in one access.
template <typename F, int kCount, typename T>
__device__ void store_pack(const F (&values)[kCount], T* to) {
  Pack<T, kCount> pack;
  for (int i = 0; i < kCount; ++i) pack.values[i] = values[i];
  *reinterpret_cast<Pack<T, kCount>*>(to) = pack;
}

inline bool aligned16(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer) % 16 == 0; }

/// Whether a map is [n, h, w, c] in memory, with no gaps.
inline bool is_dense_channels_last(const Map& m) {
  return m.stride_c == 1 && (m.w == 1 || m.stride_w == m.c) && (m.h == 1 || m.stride_h == m.w * m.c) &&
         (m.n == 1 || m.stride_n == m.h * m.w * m.c);
}

template <typename T>
__device__ T& element(const Map& m, int64_t n, int64_t c, int64_t y, int64_t x) {
  return static_cast<T*>(m.data)[n * m.stride_n + c * m.stride_c + y * m.stride_h + x * m.stride_w];
}

struct Position {
  int64_t n, c, y, x;
};

/// Where the i-th element in memory lies in a map that is contiguous or channels-last.
__device__ inline Position position_of(const Map& m, int64_t i) {
  if (m.stride_c == 1) return {i / m.c / m.w / m.h, i % m.c, i / m.c / m.w % m.h, i / m.c % m.w};
  return {i / m.w / m.h / m.c, i / m.w / m.h % m.c, i / m.w % m.h, i % m.w};
}

/// Whether 0 <= i < end, for an end that is not negative.
__device__ inline bool within(int i, int end) { return static_cast<unsigned>(i) < static_cast<unsigned>(end); }

/// Clamps v to +-bound. Unlike min and max, this lets a NaN through.
template <typename F>
__device__ F clamp_to(F v, F bound) {
  if (v > bound) return bound;
  return v < -bound ? -bound : v;
}

#if __CUDA_ARCH__ >= 860
template <>
__device__ inline float clamp_to(float v, float bound) {
  asm("min.NaN.xorsign.abs.f32 %0, %0, %1;" : "+f"(v) : "f"(bound));
  return v;
}
#endif

__host__ __device__ constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

constexpr int kBlockThreads = 256;
constexpr int64_t kLargestGridSide = 65535;  ///< along y and z
constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % 32); }
/// This warp's index in its block. The shuffle tells the compiler that the value is the same across the warp.
__device__ inline int warp_index() { return __shfl_sync(kAllLanes, static_cast<int>(threadIdx.x / 32), 0); }

/// Reduces `value` over the warp with `combine`. Every lane gets the result.
template <typename Combine>
__device__ float across_warp(float value, const Combine& combine) {
  for (int distance = 16; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  return value;
}

__device__ inline float warp_sum(float value) {
  return across_warp(value, [](float a, float b) { return a + b; });
}

/// Adds up each of four values over a set of four lanes. Lane l gets the sum of value l % 4.
__device__ inline float across_four_lanes(const float (&values)[4]) {
  const auto exchange = [](float low, float high, int distance) {
    const bool upper = (lane_index() & distance) != 0;
    return (upper ? high : low) + __shfl_xor_sync(kAllLanes, upper ? low : high, distance);
  };
  return exchange(exchange(values[0], values[1], 1), exchange(values[2], values[3], 1), 2);
}

/// A grid for `blocks` blocks of work. Kernels loop over what one grid cannot cover.
inline unsigned grid_of(int64_t blocks) { return static_cast<unsigned>(std::min<int64_t>(blocks, INT32_MAX)); }
inline unsigned grid_for_threads(int64_t threads) { return grid_of(ceil_div(threads, kBlockThreads)); }

__device__ inline int64_t grid_thread() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline int64_t grid_threads() { return int64_t{gridDim.x} * blockDim.x; }

/// An attribute of the current device, or 0 if it cannot be read.
inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

/// Lets a kernel have `shared_bytes` of shared memory, and sets `blocks` to how many of its blocks the card holds at
/// once.
template <typename Params>
cudaError_t resident_blocks(void (*kernel)(Params), int threads, int shared_bytes, int& blocks) {
  cudaError_t status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (status == cudaSuccess) {
    status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes);
  }
  blocks = std::max(1, blocks * device_attribute(cudaDevAttrMultiProcessorCount));
  return status;
}

}  // namespace gan::ops::cuda
