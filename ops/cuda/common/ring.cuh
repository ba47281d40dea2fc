// Hands slots of shared memory from the warps that fill them to the warps that empty them.
#pragma once

#include "ops/cuda/common/barrier.cuh"

namespace gan::ops::cuda {

/// One role's position in a ring of slots that one role fills and another empties. Its barriers take 16 bytes a slot.
template <int kSlots>
class Ring {
 public:
  __device__ explicit Ring(uint32_t barriers) : barriers_(barriers) {}

  __device__ void init(int fillers, int emptiers) {
    for (int i = 0; i < kSlots; ++i, advance()) {
      full().init(fillers);
      empty().init(emptiers);
    }
  }

  __device__ int slot() const { return slot_; }
  __device__ Barrier full() const { return Barrier(barriers_ + 16 * slot_); }
  __device__ Barrier empty() const { return Barrier(barriers_ + 16 * slot_ + 8); }
  __device__ void wait_until_full() const { full().wait(round_); }
  __device__ void wait_until_empty() const { empty().wait(round_ - 1); }

  __device__ void advance() {
    if (++slot_ < kSlots) return;
    slot_ = 0;
    ++round_;
  }

 private:
  uint32_t barriers_;
  int slot_ = 0, round_ = 0;
};

/// Arrives at the barrier once for the whole warp.
__device__ inline void arrive_as_warp(const Barrier& barrier) {
  __syncwarp();
  if (lane_index() == 0) barrier.arrive();
}

}  // namespace gan::ops::cuda
