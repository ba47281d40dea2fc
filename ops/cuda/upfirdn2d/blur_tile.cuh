// upfirdn2d with up to four taps and no change of rate, on contiguous rows. It differs from a RegisterTile in two ways
// that matter where an element is only two bytes. A thread loads just its own four columns, filters them along y, and
// gets the others from the next lane. And it stores aligned pairs even in a row that starts at an odd element, since
// the L2 cache takes as long over a part of a sector as over the whole.
#pragma once

#include "ops/cuda/upfirdn2d/register_tile.cuh"

namespace gan::ops::cuda {

/// A warp's last lane only serves the one before it, and so does one more tile at the end of each row of tiles.
constexpr int kWritingLanes = 32 - 1;

template <typename T, typename Shape>
class BlurTile {
 public:
  __device__ BlurTile(const TileParams& p, const TilePlace<T, Shape>& place) : p_(p), at_(place) {}

  /// Whether the tile reads only what is in the map, and is neither the first nor the last to write in a row.
  __device__ bool is_inside() const {
    return min(at_.in_y, at_.in_x) >= 0 && at_.in_y + Shape::kInRows <= p_.x.h && at_.in_x + kColumns <= p_.x.w &&
           at_.x > 0 && at_.x + kOutputs <= p_.y.w && at_.y + Shape::kRows <= p_.y.h;
  }

  /// Filters the tile, and stores it if `writes`. The whole warp must call it, since lanes exchange columns.
  template <bool kInside>
  __device__ void run(const TileTaps<Shape::kTaps>& shared_taps, bool writes) const {
    const TileTaps<kTaps> taps = shared_taps;
    T in[Shape::kInRows][kColumns];
    load<kInside>(in);
#pragma unroll
    for (int i = 0; i < Shape::kRows; ++i) {
      float tall[kOutputs + kTaps - 1] = {};
      for (int k = 0; k < kTaps * kColumns; ++k) {
        tall[k % kColumns] += taps.y[k / kColumns] * static_cast<float>(in[i + k / kColumns][k % kColumns]);
      }
      for (int c = kColumns; c < kOutputs + kTaps - 1; ++c)
        tall[c] = __shfl_down_sync(kAllLanes, tall[c - kColumns], 1);
      float out[kOutputs] = {};
      for (int k = 0; k < kTaps * kOutputs; ++k) out[k / kTaps] += taps.x[k % kTaps] * tall[k / kTaps + k % kTaps];
      if (writes && has<kInside>(p_.y, at_.y + i, at_.x)) store<kInside>(out, row_of(at_.to, i, p_.y));
    }
  }

 private:
  static constexpr int kTaps = Shape::kTaps, kColumns = Shape::kColumns;
  /// In a row that starts at an odd element, a thread leaves its first column to the lane before it and takes a fifth.
  static constexpr int kOutputs = Shape::kWholeRows ? kColumns : kColumns + 1;

  template <bool kInside>
  __device__ void load(T (&in)[Shape::kInRows][kColumns]) const {
#pragma unroll
    for (int r = 0; r < Shape::kInRows; ++r) {
      const T* const from = row_of(at_.from, r, p_.x);
      for (int c = 0; c < kColumns; ++c) {
        in[r][c] = has<kInside>(p_.x, at_.in_y + r, at_.in_x + c) ? __ldg(from + c) : T{};
      }
    }
  }

  template <bool kInside>
  __device__ void store(const float (&out)[kOutputs], T* to) const {
    if constexpr (Shape::kWholeRows) {
      store_pack(out, to);
    } else {
      const auto odd = static_cast<int>(reinterpret_cast<uintptr_t>(to) / sizeof(T) % 2);
      const int columns_left = static_cast<int>(p_.y.w) - at_.x;
      if (!kInside && odd != 0 && at_.x == 0) *to = out[0];
      for (int c = 0; c < kColumns; c += 2) {
        const float pair[2] = {odd != 0 ? out[c + 1] : out[c], odd != 0 ? out[c + 2] : out[c + 1]};
        if (kInside || odd + c + 1 < columns_left) store_pack(pair, to + odd + c);
        if (!kInside && odd + c + 1 == columns_left) to[odd + c] = pair[0];
      }
    }
  }

  const TileParams& p_;
  const TilePlace<T, Shape>& at_;
};

template <typename T, typename Shape>
__global__ void __launch_bounds__(kBlockThreads, Shape::kBlocksPerSm)
    blur_kernel(const __grid_constant__ TileParams p) {
  __shared__ TileTaps<4> taps;
  const bool separable = taps.fill(p.filter, p.gain);
  for (int64_t first = grid_thread() / 32 * kWritingLanes; first < p.tiles;
       first += grid_threads() / 32 * kWritingLanes) {
    const bool exists = first + lane_index() < p.tiles;
    const bool writes = exists && lane_index() < kWritingLanes;
    const TilePlace<T, Shape> place(p, exists ? first + lane_index() : first);
    const BlurTile<T, Shape> tile(p, place);
    if (__all_sync(kAllLanes, static_cast<int>(separable && tile.is_inside())) != 0) {
      tile.template run<true>(taps, writes);
    } else if (separable) {
      tile.template run<false>(taps, writes);
    } else if (writes) {
      RegisterTile<T, Shape>(p, place).template run<false, false>(taps);
    }
  }
}

template <typename T, int kRows, bool kWholeRows, int kBlocksPerSm>
cudaError_t launch_blur_tiles(const detail::Upfirdn2dProblem& p, int rounds, cudaStream_t stream) {
  using Shape = TileShape<4, 1, 1, 1, kRows, 4, kWholeRows, kBlocksPerSm>;
  const TileParams params = tile_params<Shape>(p, /*spare_columns=*/1);
  const unsigned grid = grid_for_rounds(32 * ceil_div(params.tiles, kWritingLanes), rounds);
  blur_kernel<T, Shape><<<grid, kBlockThreads, 0, stream>>>(params);
  return cudaGetLastError();
}

}  // namespace gan::ops::cuda
