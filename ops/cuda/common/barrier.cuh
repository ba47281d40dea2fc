#pragma once

#include "ops/cuda/common/mma.cuh"

namespace gan::ops::cuda {

/// An mbarrier in shared memory, at which some threads arrive and others wait, round after round. It needs sm_80.
class Barrier {
 public:
  __device__ explicit Barrier(uint32_t address) : address_(address) {}

  /// Sets the arrivals that end a round. One thread calls it, and then synchronises with the others.
  __device__ void init(int arrivals) const {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" : : "r"(address_), "r"(arrivals) : "memory");
  }

  /// Shows the copy engine the barriers that this thread has set up. It must come before any arrive_after_copy on them.
  __device__ static void publish() {
#if __CUDA_ARCH__ >= 900
    asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
#endif
  }

  __device__ void arrive() const { asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(address_) : "memory"); }

  /// Arrives once every copy_async that this thread has started is complete.
  __device__ void arrive_after_own_copies() const {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" : : "r"(address_) : "memory");
  }

  /// Starts to copy a multiple of 16 bytes to shared memory, and arrives once the copy is complete. It needs sm_90.
  __device__ void arrive_after_copy(uint32_t to, const void* from, int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" : : "r"(address_), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :
                 : "r"(to), "l"(from), "r"(bytes), "r"(address_)
                 : "memory");
  }

  /// Waits for the end of `round`, which counts from 0 and must be the current round or the one before it.
  __device__ void wait(int round) const {
#if __CUDA_ARCH__ >= 900
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
                 :
                 : "r"(address_), "r"(round & 1)
                 : "memory");
#else
    // This test does not block, and a warp that only spins takes issue slots from those that work.
    asm volatile(
        "{ .reg .pred p; again: mbarrier.test_wait.parity.shared.b64 p, [%0], %1; @!p nanosleep.u32 32;"
        "  @!p bra again; }"
        :
        : "r"(address_), "r"(round & 1)
        : "memory");
#endif
  }

 private:
  uint32_t address_;
};

}  // namespace gan::ops::cuda
