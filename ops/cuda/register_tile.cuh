// upfirdn2d for short filters. A thread makes a tile of outputs in its registers, straight from device memory: all
// phases are known to the compiler, and the L1 cache serves the overlap between neighbours.
#pragma once

#include "ops/cuda/divisor.cuh"
#include "ops/cuda/resample.cuh"

namespace gan::ops::cuda {

/// kLanes adjacent channels of kRows x kColumns outputs. With one lane the map's rows are contiguous, and otherwise
/// its pixels are. With kWholeRows the map is a whole number of tiles wide, and a tile's row is stored at once.
template <int kTaps_, int kUp_, int kDown_, int kLanes_, int kRows_, int kColumns_, bool kWholeRows_ = false,
          int kBlocksPerSm_ = 2>
struct TileShape {
  static constexpr int kTaps = kTaps_, kUp = kUp_, kDown = kDown_, kLanes = kLanes_, kRows = kRows_,
                       kColumns = kColumns_, kBlocksPerSm = kBlocksPerSm_;
  static constexpr bool kWholeRows = kWholeRows_;
  static constexpr int kInRows = ((kRows - 1) * kDown + kTaps - 1) / kUp + 1;
  static constexpr int kInColumns = ((kColumns - 1) * kDown + kTaps - 1) / kUp + 1;

  /// The tap by which an input of the tile meets an output, along either axis.
  __device__ static constexpr int tap(int input, int output) { return input * kUp - output * kDown; }
  __device__ static constexpr bool meets(int input, int output) {
    return tap(input, output) >= 0 && tap(input, output) < kTaps;
  }
};

struct TileParams {
  Map x, y;
  FilterArgument filter;
  float gain;
  int first_y, first_x;        ///< of the first tile, which may start before the map so that it starts on an input
  int first_in_y, first_in_x;  ///< that input
  int64_t tiles;
  Divisor by_first, by_second, by_third;  ///< the tiles along each axis, in the order of memory
};

/// The filter times the gain, with zeros up to kTaps. A 2-D filter that is an outer product is found to be one here,
/// since it may be on the device.
template <int kTaps>
struct TileTaps {
  float full[kTaps][kTaps], y[kTaps], x[kTaps];

  /// The block calls it. Says whether `y` and `x` hold the filter.
  __device__ bool fill(const FilterArgument& f, float gain) {
    bool separable = true;
    if (const auto i = static_cast<int>(threadIdx.x); i < kTaps * kTaps) {
      const int row = i / kTaps;
      const int column = i % kTaps;
      const auto tap = [&](int r, int c) { return r < f.height() && c < f.width() ? f.tap<float>(r, c) : 0; };
      const float corner = tap(0, 0);
      full[row][column] = gain * tap(row, column);
      if (f.separable()) {
        if (column == 0) x[row] = row < f.width() ? f.stored(row) : 0;
        if (column == 0) y[row] = gain * x[row];
      } else {
        if (row == 0) x[column] = tap(0, column) / corner;
        if (column == 0) y[row] = gain * tap(row, 0);
        separable = tap(row, column) == tap(row, 0) * (tap(0, column) / corner);
      }
    }
    return __syncthreads_and(static_cast<int>(separable)) != 0;
  }
};

template <typename T, typename Shape>
class RegisterTile {
 public:
  __device__ RegisterTile(const TileParams& p, int64_t index) : p_(p) {
    const auto [rest, first] = p.by_first.split(index);
    const auto [outer, second] = p.by_second.split(rest);
    const auto [n, third] = p.by_third.split(outer);
    const int64_t c = kLanes == 1 ? third : first * kLanes;
    const auto row = static_cast<int>(kLanes == 1 ? second : third);
    const auto column = static_cast<int>(kLanes == 1 ? first : second);
    y_ = p.first_y + row * kRows;
    x_ = p.first_x + column * kColumns;
    in_y_ = p.first_in_y + row * (kRows * Shape::kDown / Shape::kUp);
    in_x_ = p.first_in_x + column * (kColumns * Shape::kDown / Shape::kUp);
    from_ = &element<const T>(p.x, n, c, in_y_, in_x_);
    to_ = &element<T>(p.y, n, c, y_, x_);
  }

  /// Whether all that it reads and writes lies in the maps.
  __device__ bool is_inside() const {
    return min(min(in_y_, in_x_), min(y_, x_)) >= 0 && in_y_ + Shape::kInRows <= p_.x.h &&
           in_x_ + Shape::kInColumns <= p_.x.w && y_ + kRows <= p_.y.h && x_ + kColumns <= p_.y.w;
  }

  template <bool kSeparable, bool kInside>
  __device__ void run(const TileTaps<Shape::kTaps>& shared_taps) const {
    const TileTaps<Shape::kTaps> taps = shared_taps;
    InRow in[Shape::kInRows];
#pragma unroll
    for (int r = 0; r < kRowsAhead && r < Shape::kInRows; ++r) load_row<kInside>(r, in[r]);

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
  static constexpr int kRowsAhead = kRegistersAhead / (Shape::kInColumns * ceil_div(sizeof(T) * kLanes, 4));
  using Row = float[kColumns * kLanes];

  /// Hides the sum from the compiler, which would otherwise work out each column's address in 64 bits.
  template <typename Element>
  __device__ static Element* row_of(Element* first, int row, const Map& m) {
    Element* start = first + row * m.stride_h;
    asm("" : "+l"(start));
    __builtin_assume(__isGlobal(start));
    return start;
  }

  __device__ static int64_t column_stride(const Map& m) { return kLanes == 1 ? 1 : m.stride_w; }

  template <bool kInside>
  __device__ static bool has(const Map& m, int y, int x) {
    return kInside || (within(y, static_cast<int>(m.h)) && within(x, static_cast<int>(m.w)));
  }

  template <bool kInside>
  __device__ void load_row(int r, InRow& row) const {
    const T* const from = row_of(from_, r, p_.x);
#pragma unroll
    for (int c = 0; c < Shape::kInColumns; ++c) {
      const bool wanted = has<kInside>(p_.x, in_y_ + r, in_x_ + c);
      row[c] = wanted ? load_words<kLanes>(from + c * column_stride(p_.x)) : Words<T, kLanes>{};
    }
  }

  __device__ static void filter_row(const InRow& in, const float (&taps)[Shape::kTaps], Row& sums) {
#pragma unroll
    for (int c = 0; c < Shape::kInColumns; ++c) {
#pragma unroll
      for (int k = 0; k < kColumns * kLanes; ++k) {
        if (Shape::meets(c, k / kLanes)) {
          sums[k] +=
              taps[Shape::tap(c, k / kLanes)] * static_cast<float>(bit_cast<Pack<T, kLanes>>(in[c]).values[k % kLanes]);
        }
      }
    }
  }

  template <bool kInside>
  __device__ void store_row(int i, const Row& sums) const {
    constexpr int kAtOnce = Shape::kWholeRows ? kColumns : 1;
    T* const to = row_of(to_, i, p_.y);
#pragma unroll
    for (int c = 0; c < kColumns; c += kAtOnce) {
      float piece[kAtOnce * kLanes];
      for (int k = 0; k < kAtOnce * kLanes; ++k) piece[k] = sums[c * kLanes + k];
      if (has<kInside>(p_.y, y_ + i, x_ + c)) store_pack(piece, to + c * column_stride(p_.y));
    }
  }

  const TileParams& p_;
  int y_, x_, in_y_, in_x_;
  const T* from_;
  T* to_;
};

/// Filters of more than four taps must be separable.
template <typename T, typename Shape>
__global__ void __launch_bounds__(kBlockThreads, Shape::kBlocksPerSm)
    register_tile_kernel(const __grid_constant__ TileParams p) {
  __shared__ TileTaps<Shape::kTaps> taps;
  const bool separable = taps.fill(p.filter, p.gain);
  for (int64_t i = grid_thread(); i < p.tiles; i += grid_threads()) {
    const RegisterTile<T, Shape> tile(p, i);
    if (__all_sync(__activemask(), static_cast<int>(separable && tile.is_inside())) != 0) {
      tile.template run<true, true>(taps);
    } else if (separable) {
      tile.template run<true, false>(taps);
    } else if constexpr (Shape::kTaps <= 4) {
      tile.template run<false, false>(taps);
    }
  }
}

/// A thread takes up to `rounds` tiles, to repay the block's reading of the filter.
template <typename T, typename Shape>
cudaError_t launch_register_tiles(const detail::Upfirdn2dProblem& p, int rounds, cudaStream_t stream) {
  const auto first_output = [](int64_t padding) { return padding % Shape::kUp == 0 ? 0 : -1; };
  const int first_y = first_output(p.top);
  const int first_x = first_output(p.left);
  const int64_t down = ceil_div(p.y.h - first_y, Shape::kRows);
  const int64_t across = ceil_div(p.y.w - first_x, Shape::kColumns);
  const int64_t deep = p.y.c / Shape::kLanes;
  const int64_t tiles = p.y.n * deep * down * across;
  const bool planar = Shape::kLanes == 1;
  const TileParams params{.x = p.x,
                          .y = p.y,
                          .filter = {p.filter, p.flip},
                          .gain = static_cast<float>(p.gain),
                          .first_y = first_y,
                          .first_x = first_x,
                          .first_in_y = static_cast<int>((first_y * Shape::kDown - p.top) / Shape::kUp),
                          .first_in_x = static_cast<int>((first_x * Shape::kDown - p.left) / Shape::kUp),
                          .tiles = tiles,
                          .by_first = Divisor(planar ? across : deep),
                          .by_second = Divisor(planar ? down : across),
                          .by_third = Divisor(planar ? deep : down)};
  constexpr int64_t kBlocksThatFillACard = 2048;
  const int64_t blocks = ceil_div(tiles, kBlockThreads);
  const unsigned grid = grid_of(ceil_div(blocks, std::clamp<int64_t>(blocks / kBlocksThatFillACard, 1, rounds)));
  register_tile_kernel<T, Shape><<<grid, kBlockThreads, 0, stream>>>(params);
  return cudaGetLastError();
}

}  // namespace gan::ops::cuda
