// 8x8 float16 matrices held across a warp, and the instructions on them, for sm_75 and later.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

#include "ops/cuda/common/elements.cuh"

namespace gan::ops::cuda {

constexpr int kTileRowBytes = 8 * sizeof(__half);
constexpr int kTileBytes = 8 * kTileRowBytes;

/// An 8x8 matrix: lane l holds columns 2(l % 4) and 2(l % 4) + 1 of row l / 4. All of mma's operands and its result are
/// made of these, which is why products chain without leaving the registers.
using Tile = uint32_t;
/// A 16x8 matrix.
struct Tile2 {
  Tile top, bottom;
};
/// A 16x16 matrix.
struct Tile4 {
  Tile2 left, right;
};

__device__ inline Tile bits(__half2 v) { return *reinterpret_cast<Tile*>(&v); }
__device__ inline __half2 halves(Tile v) { return *reinterpret_cast<__half2*>(&v); }
__device__ inline Tile add(Tile a, Tile b) { return bits(__hadd2(halves(a), halves(b))); }

/// c + a * transpose(b).
__device__ inline Tile2 mma8(Tile2 a, Tile b, Tile2 c = {}) {
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};"
      : "+r"(c.top), "+r"(c.bottom)
      : "r"(a.top), "r"(a.bottom), "r"(b));
  return c;
}

/// c += a * transpose(b) in float32. c holds this lane's two elements of the top tile and of the bottom tile.
__device__ inline void mma8(Tile2 a, Tile b, float (&c)[2][2]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
      : "r"(a.top), "r"(a.bottom), "r"(b));
}

/// c + a * transpose([b0 b1]). With the data as b, a product filters its columns and turns them into rows.
__device__ inline Tile2 mma16(Tile4 a, Tile b0, Tile b1, Tile2 c = {}) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
      : "+r"(c.top), "+r"(c.bottom)
      : "r"(a.left.top), "r"(a.left.bottom), "r"(a.right.top), "r"(a.right.bottom), "r"(b0), "r"(b1));
  return c;
#else
  return mma8(a.right, b1, mma8(a.left, b0, c));
#endif
}

/// c += a * transpose([b0 b1]) in float32.
__device__ inline void mma16(Tile4 a, Tile b0, Tile b1, float (&c)[2][2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
      : "r"(a.left.top), "r"(a.left.bottom), "r"(a.right.top), "r"(a.right.bottom), "r"(b0), "r"(b1));
#else
  mma8(a.left, b0, c);
  mma8(a.right, b1, c);
#endif
}

/// The same for tiles of bfloat16. It needs sm_80.
__device__ inline void mma16_bfloat16(Tile4 a, Tile b0, Tile b1, float (&c)[2][2]) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
      : "r"(a.left.top), "r"(a.left.bottom), "r"(a.right.top), "r"(a.right.bottom), "r"(b0), "r"(b1));
}

/// Clamps to +-bound. A NaN stays one, so that an overflow shows in the result.
__device__ inline Tile clamp_tile(Tile t, __half2 bound) {
#if __CUDA_ARCH__ >= 860
  asm("min.NaN.xorsign.abs.f16x2 %0, %0, %1;" : "+r"(t) : "r"(bits(bound)));
  return t;
#else
  const uint32_t magnitudes_over = __hgt2_mask(__habs2(halves(t)), bound) & 0x7fff7fff;
  return (t & ~magnitudes_over) | (bits(bound) & magnitudes_over);
#endif
}

// The functions below take 32-bit shared-memory addresses. To load or store several tiles, lane 8i + r gives the
// address of row r of tile i.

__device__ inline uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

__device__ inline void load_tiles(uint32_t from, Tile (&t)[4]) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(t[0]), "=r"(t[1]), "=r"(t[2]), "=r"(t[3])
               : "r"(from)
               : "memory");
}

__device__ inline void load_transposed(uint32_t from, Tile (&t)[2]) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
               : "=r"(t[0]), "=r"(t[1])
               : "r"(from)
               : "memory");
}

__device__ inline void load_transposed(uint32_t from, Tile (&t)[4]) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(t[0]), "=r"(t[1]), "=r"(t[2]), "=r"(t[3])
               : "r"(from)
               : "memory");
}

/// Stores four tiles with one stmatrix. It needs sm_90.
__device__ inline void store_tiles(uint32_t to, const Tile (&t)[4]) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};"
               :
               : "r"(to), "r"(t[0]), "r"(t[1]), "r"(t[2]), "r"(t[3])
               : "memory");
}

/// Each lane stores its two elements at its own address.
__device__ inline void store_elements(uint32_t to, Tile t) { *static_cast<Tile*>(__cvta_shared_to_generic(to)) = t; }

/// Stores four tiles transposed: row r of tile i goes to `first_row + (8i + r) * kRowStride`.
/// kOneInstruction needs sm_90.
template <int kRowStride, bool kOneInstruction>
__device__ void store_transposed(uint32_t first_row, const Tile (&t)[4]) {
  const int lane = lane_index();
  if constexpr (kOneInstruction) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};"
                 :
                 : "r"(first_row + lane * kRowStride), "r"(t[0]), "r"(t[1]), "r"(t[2]), "r"(t[3])
                 : "memory");
  } else {
    for (int i = 0; i < 4; ++i) {
      Tile transposed = 0;
      asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(transposed) : "r"(t[i]));
      store_elements(first_row + (8 * i + lane / 4) * kRowStride + lane % 4 * 4, transposed);
    }
  }
}

}  // namespace gan::ops::cuda
