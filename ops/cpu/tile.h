// The working storage of the generic filtering kernels: a window on a few planes of a map, side by side, so that the
// arithmetic is vectorised across planes whatever the layout, the factors and the filter are.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "ops/cpu/integers.h"
#include "ops/detail/problems.h"

namespace gan::ops::cpu {

inline constexpr int kTilePlanes = 8;

/// The indices [begin, end).
struct Range {
  int64_t begin = 0, end = 0;

  int64_t size() const { return end - begin; }
  Range within(Range bounds) const {
    const int64_t first = std::max(begin, bounds.begin);
    return {first, std::max(first, std::min(end, bounds.end))};
  }
};

struct Window {
  Range rows, columns;
};

/// Up to kTilePlanes planes of a map that has `channels` of them in each sample, counted through the samples.
struct Planes {
  Range range;
  int64_t channels;

  int64_t sample(int lane) const { return (range.begin + lane) / channels; }
  int64_t channel(int lane) const { return (range.begin + lane) % channels; }
};

template <typename Real>
class Tile {
 public:
  using Pixel = std::array<Real, kTilePlanes>;

  /// Moves to `window`, keeping the memory but not the values.
  void cover(const Window& window) {
    window_ = window;
    pixels_.resize(window.rows.size() * window.columns.size());
  }

  const Window& window() const { return window_; }
  std::vector<Pixel>& pixels() { return pixels_; }
  Pixel& at(int64_t row, int64_t column) { return pixels_[index(row, column)]; }
  const Pixel& at(int64_t row, int64_t column) const { return pixels_[index(row, column)]; }

  /// Covers the part of `window` that is inside `map`, and reads it. Spare lanes are zero.
  template <typename T>
  void load(const detail::Map& map, const Planes& planes, const Window& window) {
    cover({window.rows.within({0, map.h}), window.columns.within({0, map.w})});
    if (planes.range.size() < kTilePlanes) std::ranges::fill(pixels_, Pixel{});
    pair_with<T>(map, planes, [](Real& mine, const T& theirs) { mine = static_cast<Real>(theirs); });
  }

  template <typename T>
  void store(const detail::Map& map, const Planes& planes) {
    pair_with<T>(map, planes, [](const Real& mine, T& theirs) { theirs = static_cast<T>(mine); });
  }

 private:
  int64_t index(int64_t row, int64_t column) const {
    return (row - window_.rows.begin) * window_.columns.size() + column - window_.columns.begin;
  }

  template <typename T, typename Visit>
  void pair_with(const detail::Map& map, const Planes& planes, Visit visit) {
    std::array<T*, kTilePlanes> origins{};
    const int64_t lanes = planes.range.size();
    for (int lane = 0; lane < lanes; ++lane) {
      origins[lane] =
          static_cast<T*>(map.data) + planes.sample(lane) * map.stride_n + planes.channel(lane) * map.stride_c;
    }
    Pixel* pixel = pixels_.data();
    for (int64_t row = window_.rows.begin; row < window_.rows.end; ++row) {
      for (int64_t column = window_.columns.begin; column < window_.columns.end; ++column, ++pixel) {
        const int64_t offset = row * map.stride_h + column * map.stride_w;
        for (int lane = 0; lane < lanes; ++lane) visit((*pixel)[lane], origins[lane][offset]);
      }
    }
  }

  Window window_;
  std::vector<Pixel> pixels_;
};

/// Cuts the first `channels` channels of `map` into tiles of at most side x side pixels.
class Tiling {
 public:
  Tiling(const detail::Map& map, int64_t channels, int64_t side)
      : map_(map),
        channels_(channels),
        side_(side),
        groups_(ceil_div(map.n * channels, kTilePlanes)),
        across_(ceil_div(map.w, side)) {}

  int64_t count() const { return groups_ * across_ * ceil_div(map_.h, side_); }
  Planes planes(int64_t tile) const { return {piece(tile % groups_, kTilePlanes, map_.n * channels_), channels_}; }
  Window window(int64_t tile) const {
    return {piece(tile / groups_ / across_, side_, map_.h), piece(tile / groups_ % across_, side_, map_.w)};
  }

 private:
  static Range piece(int64_t index, int64_t size, int64_t total) {
    return {index * size, std::min((index + 1) * size, total)};
  }

  detail::Map map_;
  int64_t channels_, side_, groups_, across_;
};

}  // namespace gan::ops::cpu
