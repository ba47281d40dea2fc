// wgmma with both operands in shared memory, at the two widths that patch_conv uses.
#pragma once

#include <cstdint>

namespace gan::ops::cuda::patch {

// Operands are 16 deep. Adding 1 to one moves it on by 16 bytes.

/// Made of 8x8 tiles of 128 bytes, in pairs along the depth.
__device__ inline uint64_t tiled_operand(uint32_t address) {
  return address / 16 | uint64_t{128 / 16} << 16 | uint64_t{256 / 16} << 32;
}

/// Within swizzled rows of 64 bytes, with `step` bytes from one set of 8 rows to the next.
__device__ inline uint64_t swizzled_operand(uint32_t address, int step) {
  return address / 16 | uint64_t{1} << 16 | static_cast<uint64_t>(step / 16) << 32 | uint64_t{2} << 62;
}

/// Waits until no more than kPending of this warp's committed groups of products are under way.
template <int kPending>
__device__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(kPending) : "memory");
}

#define GAN_SUMS4(i) "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3])
#define GAN_SUMS16(i) GAN_SUMS4(i), GAN_SUMS4((i) + 4), GAN_SUMS4((i) + 8), GAN_SUMS4((i) + 12)
#define GAN_SUMS32(i) GAN_SUMS16(i), GAN_SUMS16((i) + 16)
#define GAN_FIRST_32                                                                                           \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28," \
  "%29,%30,%31"
#define GAN_SECOND_32                                                                                            \
  "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58," \
  "%59,%60,%61,%62,%63"

// Each starts d += a * transpose(b), for 64 rows of a. d[4t + 2h + e] is row 16 * warp + lane / 4 + 8h, and column
// 8t + 2(lane % 4) + e.

__device__ inline void multiply_async(float (&d)[32], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {" GAN_FIRST_32 "}, %32, %33, 1, 1, 1, 0, 0;"
               : GAN_SUMS32(0)
               : "l"(a), "l"(b));
}

__device__ inline void multiply_async(float (&d)[64], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" GAN_FIRST_32 "," GAN_SECOND_32
               "}, %64, %65, 1, 1, 1, 0, 0;"
               : GAN_SUMS32(0), GAN_SUMS32(32)
               : "l"(a), "l"(b));
}

#undef GAN_SUMS4
#undef GAN_SUMS16
#undef GAN_SUMS32
#undef GAN_FIRST_32
#undef GAN_SECOND_32

}  // namespace gan::ops::cuda::patch
