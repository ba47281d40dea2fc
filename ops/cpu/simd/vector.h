// The vector type of the instruction set that GAN_SIMD names.
//
// The linker keeps one copy of an inline function, and a copy built here could be run on a processor that lacks its
// instructions. So all of this folder's code is in the set's own namespace, and it borrows from outside only trivial
// functions that always inline. A test reads the object files to make sure.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace gan::ops::cpu::simd::GAN_SIMD {

#ifdef __AVX512F__
inline constexpr int64_t kLanes = 16;
inline constexpr int kRegisters = 32;
#elif defined(__AVX2__)
inline constexpr int64_t kLanes = 8;
inline constexpr int kRegisters = 16;
#else
inline constexpr int64_t kLanes = 4;
inline constexpr int kRegisters = 16;
#endif

using Vector = float __attribute__((vector_size(kLanes * sizeof(float))));

template <int kCount>
using Vectors = std::array<Vector, kCount>;

/// Unrolls the next loop whole, so that the arrays that it indexes can live in registers.
#define GAN_UNROLL _Pragma("GCC unroll 16")

inline Vector broadcast(float value) { return value - Vector{}; }

/// The maximum and the minimum of each lane. Both give b where either is NaN, as the instructions do.
inline Vector larger(Vector a, Vector b) { return a > b ? a : b; }
inline Vector smaller(Vector a, Vector b) { return a < b ? a : b; }

inline Vector load(const float* from) {
  Vector v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

inline void store(float* to, Vector v) { std::memcpy(to, &v, sizeof v); }

/// Reads `count` floats that lie `stride` apart, or as many as fit. The other lanes are zero.
inline Vector gather(const float* from, int64_t stride, int64_t count) {
  Vector v{};
  for (int64_t lane = 0; lane < count && lane < kLanes; ++lane) v[lane] = from[lane * stride];
  return v;
}

/// Writes the first `count` lanes, or all that there are, `stride` apart.
inline void scatter(float* to, int64_t stride, int64_t count, Vector v) {
  for (int64_t lane = 0; lane < count && lane < kLanes; ++lane) to[lane * stride] = v[lane];
}

/// v with zeros in the lanes from `count` on.
inline Vector first_lanes(Vector v, int64_t count) {
  Vector lane{};
  for (int i = 0; i < kLanes; ++i) lane[i] = static_cast<float>(i);
  return lane < static_cast<float>(count) ? v : Vector{};
}

/// Starts to bring a cache line into L2. The address may lie outside any array, so it is worked out as a number.
inline void prefetch(const void* base, int64_t floats) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(base) + floats * sizeof(float);
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace gan::ops::cpu::simd::GAN_SIMD
