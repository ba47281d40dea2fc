// How upfirdn2d's kernels for short filters cut a map into a tile for each thread.
#pragma once

#include "ops/cuda/common/divisor.cuh"
#include "ops/cuda/common/resample.cuh"

namespace gan::ops::cuda {

/// A thread's tile: kLanes adjacent channels of kRows x kColumns outputs. With one lane the map's rows are contiguous,
/// and otherwise its pixels are. With kWholeRows the map is a whole number of tiles wide, and a tile's row is stored at
/// once.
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
  int first_y, first_x;        ///< the first tile's origin, which may lie before the map so as to fall on an input
  int first_in_y, first_in_x;  ///< the input that it falls on
  int64_t tiles;
  Divisor by_first, by_second, by_third;  ///< the tiles along each axis, in the order of memory
};

/// The filter times the gain, with zeros up to kTaps. A 2-D filter that is an outer product is found to be one here,
/// since it may be on the device.
template <int kTaps>
struct TileTaps {
  float full[kTaps][kTaps], y[kTaps], x[kTaps];

  /// Loads the taps, and says whether the filter is separable into `y` and `x`. The whole block must call it.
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

/// Where a tile starts in the output and in the input. Either may be outside its map.
template <typename T, typename Shape>
struct TilePlace {
  int y, x, in_y, in_x;
  const T* from;
  T* to;

  __device__ TilePlace(const TileParams& p, int64_t index) {
    constexpr int kLanes = Shape::kLanes, kRows = Shape::kRows, kColumns = Shape::kColumns;
    const auto [rest, first] = p.by_first.split(index);
    const auto [outer, second] = p.by_second.split(rest);
    const auto [n, third] = p.by_third.split(outer);
    const int64_t c = kLanes == 1 ? third : first * kLanes;
    const auto row = static_cast<int>(kLanes == 1 ? second : third);
    const auto column = static_cast<int>(kLanes == 1 ? first : second);
    y = p.first_y + row * kRows;
    x = p.first_x + column * kColumns;
    in_y = p.first_in_y + row * (kRows * Shape::kDown / Shape::kUp);
    in_x = p.first_in_x + column * (kColumns * Shape::kDown / Shape::kUp);
    from = &element<const T>(p.x, n, c, in_y, in_x);
    to = &element<T>(p.y, n, c, y, x);
  }
};

/// The address of a row. The asm hides the sum from the compiler, which would otherwise work out each column's address
/// in 64 bits.
template <typename Element>
__device__ Element* row_of(Element* first, int row, const Map& m) {
  Element* start = first + row * m.stride_h;
  asm("" : "+l"(start));
  __builtin_assume(__isGlobal(start));
  return start;
}

/// Whether (y, x) lies in the map. With kInside the caller already knows that it does.
template <bool kInside>
__device__ bool has(const Map& m, int y, int x) {
  return kInside || (within(y, static_cast<int>(m.h)) && within(x, static_cast<int>(m.w)));
}

/// Cuts the problem into tiles. Each row of tiles gets `spare_columns` more than the map needs.
template <typename Shape>
TileParams tile_params(const detail::Upfirdn2dProblem& p, int spare_columns) {
  const auto first_output = [](int64_t padding) { return padding % Shape::kUp == 0 ? 0 : -1; };
  const int first_y = first_output(p.top);
  const int first_x = first_output(p.left);
  const int64_t down = ceil_div(p.y.h - first_y, Shape::kRows);
  const int64_t across = ceil_div(p.y.w - first_x, Shape::kColumns) + spare_columns;
  const int64_t deep = p.y.c / Shape::kLanes;
  const int64_t tiles = p.y.n * deep * down * across;
  const bool planar = Shape::kLanes == 1;
  return {.x = p.x,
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
}

/// A grid in which a thread takes up to `rounds` tiles, which spreads its block's cost of reading the filter.
inline unsigned grid_for_rounds(int64_t threads, int rounds) {
  constexpr int64_t kBlocksThatFillACard = 2048;
  const int64_t blocks = ceil_div(threads, kBlockThreads);
  return grid_of(ceil_div(blocks, std::clamp<int64_t>(blocks / kBlocksThatFillACard, 1, rounds)));
}

}  // namespace gan::ops::cuda
