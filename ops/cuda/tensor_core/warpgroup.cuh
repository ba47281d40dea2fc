// sm_90a's matrix product across four warps, and the asynchronous copies that feed it.
#pragma once

#include "ops/cuda/tensor_core/tiles.cuh"

namespace gan::ops::cuda::tensor_core {

/// Starts to copy 16 bytes to shared memory, or zeros if they are not wanted.
__device__ inline void copy_async(uint32_t to, const void* from, bool wanted) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" : : "r"(to), "l"(from), "r"(wanted ? 16 : 0) : "memory");
}
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" : : : "memory"); }

/// Waits until no more than kPending of this thread's committed groups of copies are under way.
template <int kPending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" : : "n"(kPending) : "memory");
}

/// Makes this thread's writes to shared memory visible to the products that follow the next barrier.
__device__ inline void publish_to_products() { asm volatile("fence.proxy.async.shared::cta;" : : : "memory"); }

constexpr int kProductColumns = 96;
/// The right operand is 96 columns by 16 deep, as 12 pairs of tiles. A tile's row holds 8 depths of one column.
constexpr int kOperandBytes = kProductColumns / 8 * 2 * kTileBytes;

/// A warp's 16 rows of the result. sums[4t + 2h + e] is row lane / 4 + 8h, column 8t + 2(lane % 4) + e.
using Sums = float[kProductColumns / 2];

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" : : : "memory"); }
__device__ inline void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory"); }
__device__ inline void wait_for_products() { asm volatile("wgmma.wait_group.sync.aligned 0;" : : : "memory"); }

/// Stops the compiler from moving an access to `sums` across this point.
__device__ inline void pin(Sums& sums) {
  for (float& sum : sums) asm volatile("" : "+f"(sum) : : "memory");
}

#define GAN_SUMS8(i)                                                                                    \
  "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3]), "+f"(d[(i) + 4]), "+f"(d[(i) + 5]), \
      "+f"(d[(i) + 6]), "+f"(d[(i) + 7])

/// Starts d += a * b, for this warp's 16x16 `a` and the operand at address `b` in shared memory.
__device__ inline void multiply_async(Sums& d, const Tile (&a)[4], uint32_t b) {
  // In units of 16 bytes: the address, the step to the next 8 depths, and the step to the next 8 columns.
  const uint64_t descriptor = b / 16 | uint64_t{kTileBytes / 16} << 16 | uint64_t{2 * kTileBytes / 16} << 32;
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n96k16.f32.f16.f16 "
      "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
      "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47}, "
      "{%48,%49,%50,%51}, %52, 1, 1, 1, 0;"
      : GAN_SUMS8(0), GAN_SUMS8(8), GAN_SUMS8(16), GAN_SUMS8(24), GAN_SUMS8(32), GAN_SUMS8(40)
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(descriptor));
}

#undef GAN_SUMS8

}  // namespace gan::ops::cuda::tensor_core
