// cp.async: copies from global to shared memory that bypass the registers.
#pragma once

#include <cstdint>

namespace gan::ops::cuda {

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

}  // namespace gan::ops::cuda
