// wgmma: sm_90a's matrix product across four warps.
#pragma once

#include "ops/cuda/common/mma.cuh"

namespace gan::ops::cuda {

// An operand in shared memory is 16 deep, and is named by a descriptor. Adding 1 to that moves it on by 16 bytes.

/// The descriptor of an operand that is made of 8x8 tiles, in pairs along the depth.
__device__ inline uint64_t tiled_operand(uint32_t address) {
  return address / 16 | uint64_t{kTileBytes / 16} << 16 | uint64_t{2 * kTileBytes / 16} << 32;
}

/// The descriptor of an operand within swizzled rows of 64 bytes, with `step` bytes from one set of 8 rows to the next.
__device__ inline uint64_t swizzled_operand(uint32_t address, int step) {
  return address / 16 | uint64_t{1} << 16 | static_cast<uint64_t>(step / 16) << 32 | uint64_t{2} << 62;
}

/// Makes this thread's writes to shared memory visible to the products that follow the next barrier.
__device__ inline void publish_to_products() { asm volatile("fence.proxy.async.shared::cta;" : : : "memory"); }

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" : : : "memory"); }
__device__ inline void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory"); }

/// Waits until no more than kPending of this warp's committed groups of products are under way.
template <int kPending>
__device__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(kPending) : "memory");
}

/// Stops the compiler from moving an access to `sums` across this point.
template <int kProducts, int kCount>
__device__ void pin(float (&sums)[kProducts][kCount]) {
#pragma unroll
  for (int i = 0; i < kProducts * kCount; ++i) asm volatile("" : "+f"(sums[i / kCount][i % kCount]) : : "memory");
}

#define GAN_SUMS4(i) "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3])
#define GAN_SUMS16(i) GAN_SUMS4(i), GAN_SUMS4((i) + 4), GAN_SUMS4((i) + 8), GAN_SUMS4((i) + 12)
#define GAN_SUMS32(i) GAN_SUMS16(i), GAN_SUMS16((i) + 16)
#define GAN_COLUMNS_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define GAN_COLUMNS_64 GAN_COLUMNS_32 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define GAN_COLUMNS_88 GAN_COLUMNS_64 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43"
#define GAN_COLUMNS_96 GAN_COLUMNS_88 ",%44,%45,%46,%47"
#define GAN_COLUMNS_104 GAN_COLUMNS_96 ",%48,%49,%50,%51"
#define GAN_COLUMNS_112 GAN_COLUMNS_104 ",%52,%53,%54,%55"
#define GAN_COLUMNS_128 GAN_COLUMNS_112 ",%56,%57,%58,%59,%60,%61,%62,%63"

// Each multiply_async starts d += a * transpose(b), for 64 rows of a. d[4t + 2h + e] is row 16 * warp + lane / 4 + 8h,
// and column 8t + 2(lane % 4) + e.

__device__ inline void multiply_async(float (&d)[32], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {" GAN_COLUMNS_64 "}, %32, %33, 1, 1, 1, 0, 0;"
               : GAN_SUMS32(0)
               : "l"(a), "l"(b));
}

__device__ inline void multiply_async(float (&d)[64], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" GAN_COLUMNS_128 "}, %64, %65, 1, 1, 1, 0, 0;"
               : GAN_SUMS32(0), GAN_SUMS32(32)
               : "l"(a), "l"(b));
}

#define GAN_MULTIPLY(columns, type)                                                                             \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32." type "." type " {" GAN_COLUMNS_##columns \
               "}, {%64,%65,%66,%67}, %68, 1, 1, 1, 0;"                                                         \
               : GAN_SUMS32(0), GAN_SUMS32(32)                                                                  \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b))
#define GAN_MULTIPLY_IF(columns)                                                                    \
  if constexpr (2 * kCount == (columns) && std::is_same_v<T, __half>) GAN_MULTIPLY(columns, "f16"); \
  if constexpr (2 * kCount == (columns) && !std::is_same_v<T, __half>) GAN_MULTIPLY(columns, "bf16")

/// This form takes the warp's 16 rows of `a` from registers, in float16 or bfloat16.
template <typename T, int kCount>
__device__ void multiply_async(float (&sums)[kCount], const Tile (&a)[4], uint64_t b) {
  static_assert(kCount == 16 || kCount == 32 || (kCount >= 44 && kCount <= 56 && kCount % 4 == 0) || kCount == 64);
  float d[64] = {};  // Every width lists 64 sums, so that the operands after them keep their numbers.
#pragma unroll
  for (int i = 0; i < kCount; ++i) d[i] = sums[i];
  GAN_MULTIPLY_IF(32);
  GAN_MULTIPLY_IF(64);
  GAN_MULTIPLY_IF(88);
  GAN_MULTIPLY_IF(96);
  GAN_MULTIPLY_IF(104);
  GAN_MULTIPLY_IF(112);
  GAN_MULTIPLY_IF(128);
#pragma unroll
  for (int i = 0; i < kCount; ++i) sums[i] = d[i];
}

#undef GAN_SUMS4
#undef GAN_SUMS16
#undef GAN_SUMS32
#undef GAN_COLUMNS_32
#undef GAN_COLUMNS_64
#undef GAN_COLUMNS_88
#undef GAN_COLUMNS_96
#undef GAN_COLUMNS_104
#undef GAN_COLUMNS_112
#undef GAN_COLUMNS_128
#undef GAN_MULTIPLY
#undef GAN_MULTIPLY_IF

}  // namespace gan::ops::cuda
