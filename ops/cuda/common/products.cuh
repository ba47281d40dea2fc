// Matrix products of pixels in registers with weights in shared memory, in two forms that take the same operands:
// wgmma on sm_90a, and mma.sync on other cards from sm_80 on.
#pragma once

#include "ops/cuda/common/wgmma.cuh"

namespace gan::ops::cuda {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool kHasWgmma = true;
#else
constexpr bool kHasWgmma = false;
#endif

/// The most shared memory that a block may have on sm_90, and on the poorest of the cards that use mma.sync.
__host__ __device__ constexpr int shared_limit(bool wgmma) { return (wgmma ? 227 : 99) * 1024; }

/// Whether a kernel of these products was compiled with a body for the current device. The code that runs may be PTX
/// for another card, so this asks the kernel and not the card: an empty one needs next to no registers.
template <typename Params>
bool has_body(void (*kernel)(Params)) {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess && attributes.numRegs > 32;
}

/// A group of products starts with `begin` and ends with `commit`. Its sums and its left operands must be left alone
/// until a `wait` has covered it.
struct Products {
  __device__ static void begin() {
    if constexpr (kHasWgmma) begin_products();
  }
  __device__ static void commit() {
    if constexpr (kHasWgmma) commit_products();
  }
  template <int kPending>
  __device__ static void wait() {
    if constexpr (kHasWgmma) wait_for_products<kPending>();
  }

  /// Starts sums[i] += left[i] * transpose(right) for i < kRows. A left operand is this warp's 16 pixels by 16 channels
  /// of T. `right` is the address of a tiled_operand of 2 * kCount columns. The sums lie as multiply_async says.
  template <typename T, int kRows, int kCount>
  __device__ static void multiply(float (*sums)[kCount], const Tile (*left)[4], uint32_t right) {
    if constexpr (kHasWgmma) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) multiply_async<T>(sums[row], left[row], tiled_operand(right));
    } else {
      static_assert(kCount % 8 == 0 || kHasWgmma, "one load brings the weights of 16 columns");
#pragma unroll
      for (int pair = 0; pair < kCount / 8; ++pair) {
        Tile weights[4];
        load_tiles(right + 4 * pair * kTileBytes + lane_index() * kTileRowBytes, weights);
#pragma unroll
        for (int i = 0; i < 2 * kRows; ++i) {
          multiply_tile<T>(sums[i / 2] + 8 * pair + i % 2 * 4, left[i / 2], weights + i % 2 * 2);
        }
      }
    }
  }

 private:
  template <typename T>
  __device__ static void multiply_tile(float* sums, const Tile (&a)[4], const Tile* b) {
    auto& c = *reinterpret_cast<float (*)[2][2]>(sums);
    const Tile4 left{{a[0], a[1]}, {a[2], a[3]}};
    std::is_same_v<T, __half> ? mma16(left, b[0], b[1], c) : mma16_bfloat16(left, b[0], b[1], c);
  }
};

}  // namespace gan::ops::cuda
