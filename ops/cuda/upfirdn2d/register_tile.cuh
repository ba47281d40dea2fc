// upfirdn2d for short filters. A thread makes a tile of outputs in its registers, straight from device memory: all
// phases are known to the compiler, and the L1 cache serves the overlap between neighbours.
#pragma once

#include "ops/cuda/upfirdn2d/tiling.cuh"

namespace gan::ops::cuda {

template <typename T, typename Shape>
class RegisterTile {
 public:
  __device__ RegisterTile(const TileParams& p, const TilePlace<T, Shape>& place) : p_(p), at_(place) {}

  /// Whether all that the tile reads and writes lies in the maps.
  __device__ bool is_inside() const {
    return min(min(at_.in_y, at_.in_x), min(at_.y, at_.x)) >= 0 && at_.in_y + Shape::kInRows <= p_.x.h &&
           at_.in_x + Shape::kInColumns <= p_.x.w && at_.y + kRows <= p_.y.h && at_.x + kColumns <= p_.y.w;
  }

  template <bool kSeparable, bool kInside>
  __device__ void run(const TileTaps<Shape::kTaps>& shared_taps) const {
    const TileTaps<Shape::kTaps> taps = shared_taps;
    InRow in[Shape::kInRows];
#pragma unroll
    for (int r = 0; r < kRowsAhead; ++r) load_row<kInside>(r, in[r]);

    Row sums[kRows] = {};
#pragma unroll
    for (int r = 0; r < Shape::kInRows; ++r) {
      if (r + kRowsAhead < Shape::kInRows) load_row<kInside>(r + kRowsAhead, in[r + kRowsAhead]);
      Row narrow = {};
      if constexpr (kSeparable) filter_row(in[r], taps.x, narrow);
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        if (!Shape::meets(r, i)) continue;
        if constexpr (kSeparable) {
          for (int k = 0; k < kColumns * kLanes; ++k) sums[i][k] += taps.y[Shape::tap(r, i)] * narrow[k];
        } else {
          filter_row(in[r], taps.full[Shape::tap(r, i)], sums[i]);
        }
        if (!Shape::meets(r + 1, i)) store_row<kInside>(i, sums[i]);
      }
    }
  }

 private:
  static constexpr int kLanes = Shape::kLanes, kRows = Shape::kRows, kColumns = Shape::kColumns;
  using InRow = Words<T, kLanes>[Shape::kInColumns];
  /// The loads that are under way take about this many registers.
  static constexpr int kRegistersAhead = 96 / Shape::kBlocksPerSm;
  static constexpr int kRowsAhead =
      std::min<int>(Shape::kInRows, kRegistersAhead / (Shape::kInColumns * ceil_div(sizeof(T) * kLanes, 4)));
  using Row = float[kColumns * kLanes];

  __device__ static int64_t column_stride(const Map& m) { return kLanes == 1 ? 1 : m.stride_w; }

  template <bool kInside>
  __device__ void load_row(int r, InRow& row) const {
    const T* const from = row_of(at_.from, r, p_.x);
#pragma unroll
    for (int c = 0; c < Shape::kInColumns; ++c) {
      const bool wanted = has<kInside>(p_.x, at_.in_y + r, at_.in_x + c);
      row[c] = wanted ? load_words<kLanes>(from + c * column_stride(p_.x)) : Words<T, kLanes>{};
    }
  }

  __device__ static void filter_row(const InRow& in, const float (&taps)[Shape::kTaps], Row& sums) {
#pragma unroll
    for (int c = 0; c < Shape::kInColumns; ++c) {
#pragma unroll
      for (int k = 0; k < kColumns * kLanes; ++k) {
        if (Shape::meets(c, k / kLanes)) {
          sums[k] += taps[Shape::tap(c, k / kLanes)] *
                     static_cast<float>(same_bits<Pack<T, kLanes>>(in[c]).values[k % kLanes]);
        }
      }
    }
  }

  template <bool kInside>
  __device__ void store_row(int i, const Row& sums) const {
    constexpr int kAtOnce = Shape::kWholeRows ? kColumns : 1;
    T* const to = row_of(at_.to, i, p_.y);
#pragma unroll
    for (int c = 0; c < kColumns; c += kAtOnce) {
      float piece[kAtOnce * kLanes];
      for (int k = 0; k < kAtOnce * kLanes; ++k) piece[k] = sums[c * kLanes + k];
      if (has<kInside>(p_.y, at_.y + i, at_.x + c)) store_pack(piece, to + c * column_stride(p_.y));
    }
  }

  const TileParams& p_;
  TilePlace<T, Shape> at_;
};

/// Each thread makes whole tiles. A filter of more than four taps must be separable.
template <typename T, typename Shape>
__global__ void __launch_bounds__(kBlockThreads, Shape::kBlocksPerSm)
    register_tile_kernel(const __grid_constant__ TileParams p) {
  __shared__ TileTaps<Shape::kTaps> taps;
  const bool separable = taps.fill(p.filter, p.gain);
  for (int64_t i = grid_thread(); i < p.tiles; i += grid_threads()) {
    const RegisterTile<T, Shape> tile(p, {p, i});
    if (__all_sync(__activemask(), static_cast<int>(separable && tile.is_inside())) != 0) {
      tile.template run<true, true>(taps);
    } else if (separable) {
      tile.template run<true, false>(taps);
    } else if constexpr (Shape::kTaps <= 4) {
      tile.template run<false, false>(taps);
    }
  }
}

template <typename T, typename Shape>
cudaError_t launch_register_tiles(const detail::Upfirdn2dProblem& p, int rounds, cudaStream_t stream) {
  const TileParams params = tile_params<Shape>(p, /*spare_columns=*/0);
  register_tile_kernel<T, Shape><<<grid_for_rounds(params.tiles, rounds), kBlockThreads, 0, stream>>>(params);
  return cudaGetLastError();
}

}  // namespace gan::ops::cuda
