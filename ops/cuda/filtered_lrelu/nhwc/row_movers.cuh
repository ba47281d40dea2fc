// A warp moves one row of every tile between the channels-last maps and the planes, scaling on the way in and out.
// A lane moves 8 channels of one column. The transposing store then gives channel 8q + 2j + e of the strip the plane
// 8j + 2q + e, and the transposing load undoes that.
#pragma once

#include "ops/cuda/filtered_lrelu/nhwc/strip.cuh"

namespace gan::ops::cuda::nhwc {

/// The first of this lane's 8 channels, and its column within a tile.
__device__ inline int lane_channel(const Strip& strip) {
  return strip.c0 + (lane_index() % 4 >> (strip.paired ? 1 : 0)) * 8;
}
__device__ inline int lane_column() { return lane_index() / 4; }
/// The output columns from a block's first to the first of this lane's strip.
__device__ inline int lane_shift(const FilterParams& p, const Strip& strip) {
  return strip.paired ? lane_index() % 2 * p.strip_w : 0;
}

/// Reads the scales or biases of this lane's channels, in pairs. `read(c)` gives that of channel c.
template <typename Read>
__device__ void read_pairs(const Strip& strip, __half2 (&pairs)[4], const Read& read) {
  for (int j = 0; j < 4; ++j) {
    pairs[j] = __floats2half2_rn(read(lane_channel(strip) + 2 * j), read(lane_channel(strip) + 2 * j + 1));
  }
}

template <typename Plane>
class RowReader {
 public:
  /// The shared memory that this reader needs beyond the planes.
  static constexpr int kBytes = 0;
  /// The registers that a moving thread keeps in the warp-specialised form: a tuning choice, and a multiple of 8. A
  /// filtering thread gets what that leaves of 256.
  static constexpr int kRegisters = 96;

  /// Fills the first row of input tiles, and starts to fetch the second.
  __device__ RowReader(const FilterParams& p, const Strip& strip, int row)
      : p_(p),
        strip_(strip),
        row_(row),
        x_(strip.in_x0 + lane_shift(p, strip) * 2 / Plane::kFactor + lane_column()),
        y_(strip.in_y0 + row),
        y_end_(strip.c0 < p.channels ? strip.in_y1 : 0),
        from_(p.x + ((int64_t{strip.n} * p.in_h + y_) * p.in_w + x_) * p.in_channels) {
    // A lane of padding channels reads the last real ones again. Nothing uses its planes.
    from_ += min(lane_channel(strip), (p.channels - 1) / 8 * 8);
    Row first;
    fetch<true>(y_, first);
    fetch<true>(y_ + 8, fetched_);
    read_pairs(strip, scale_, [&](int c) { return p.in_scale_of(strip.n, c); });
    read_pairs(strip, bias_, [&](int c) { return p.bias_of(c); });
    store<true>(0, first);
  }

  /// Fills the next row of input tiles, which is row `step`, and starts to fetch the one after.
  __device__ void fill(int step) {
    const bool clear_of_sides = strip_.in_x0 >= 0 && strip_.in_x0 + (strip_.paired ? 2 : 1) * 8 * Plane::kIn <= p_.in_w;
    if (Plane::kWarpSpecialised && clear_of_sides && y_ >= 0 && y_ + 8 < y_end_) {
      store<false>(step, fetched_);
      fetch<false>(y_, fetched_);
    } else {
      store<true>(step, fetched_);
      fetch<true>(y_, fetched_);
    }
  }

 private:
  using Row = Tile[Plane::kIn][4];

  /// Loads the 16 bytes at `i * stride` bytes past `from`, or zeros if they are not wanted. In C++ this costs a branch
  /// and a 64-bit product.
  __device__ static void load_or_zero(bool wanted, const __half* from, int i, uint32_t stride, Tile (&t)[4]) {
    for (Tile& pair : t) pair = 0;
    asm volatile(
        "{ .reg .pred p; .reg .u64 a; setp.ne.u32 p, %7, 0; mad.wide.u32 a, %5, %6, %4;"
        "  @p ld.global.nc.v4.u32 {%0,%1,%2,%3}, [a]; }"
        : "+r"(t[0]), "+r"(t[1]), "+r"(t[2]), "+r"(t[3])
        : "l"(from), "r"(stride), "r"(i), "r"(static_cast<int>(wanted)));
  }

  __device__ bool inside(int y, int tile) const { return within(y, y_end_) && within(x_ + 8 * tile, p_.in_w); }

  // Away from the map's edges these two need no tests and no zeros.

  template <bool kAtEdge>
  __device__ void fetch(int y, Row& v) {
    for (int i = 0; i < Plane::kIn; ++i) {
      if constexpr (kAtEdge) {
        load_or_zero(inside(y, i), from_, i, 16 * p_.in_channels, v[i]);
      } else {
        const auto pack = same_bits<Pack<Tile, 4>>(load_words<8>(from_ + 8 * i * p_.in_channels));
        for (int j = 0; j < 4; ++j) v[i][j] = pack.values[j];
      }
    }
    from_ += 8 * p_.in_w * p_.in_channels;
  }

  template <bool kAtEdge>
  __device__ void store(int step, Row& v) {
    const uint32_t to = strip_.planes + row_ * kTileRowBytes + Plane::input(step);
    __half2 peak = halves(0);
#pragma unroll
    for (int i = 0; i < Plane::kIn; ++i) {
      for (int j = 0; j < 4; ++j) {
        if (!kAtEdge || inside(y_, i)) v[i][j] = bits(__hfma2(halves(v[i][j]), scale_[j], bias_[j]));
        peak = ClampNotes::raised(peak, v[i][j]);
      }
      store_transposed<Plane::kBytes, Plane::kWarpSpecialised>(to + i * kTileBytes, v[i]);
    }
    ClampNotes(strip_).note(p_.taps, step, row_, peak);
    y_ += 8;
  }

  const FilterParams& p_;
  const Strip& strip_;
  int row_, x_, y_, y_end_;
  const __half* from_;
  Row fetched_;
  __half2 scale_[4], bias_[4];
};

template <typename Plane>
class RowWriter {
 public:
  __device__ RowWriter(const FilterParams& p, const Strip& strip, int row)
      : p_(p),
        strip_(strip),
        row_address_(strip.planes + lane_index() * Plane::kBytes + row * kTileRowBytes),
        columns_left_(lane_channel(strip) < p.out_channels
                          ? min(p.strip_w, strip.x1 - strip.x0 - lane_shift(p, strip)) - lane_column()
                          : 0),
        y_(strip.y0 - kRunIn + row),
        to_(p.y +
            ((int64_t{strip.n} * p.out_h + y_) * p.out_w + strip.x0 + lane_shift(p, strip) + lane_column()) *
                p.out_channels +
            lane_channel(strip)) {
    read_pairs(strip, scale_, [&](int c) { return p.out_scale_of(strip.n, c); });
  }

  /// Writes the output of `step` to y. Steps must come in order.
  __device__ void drain(int step) {
    const uint32_t from = row_address_ + Plane::output(step);
    for (int row = 0; row < Plane::kOutRows; ++row, y_ += 8, to_ += 8 * p_.out_w * p_.out_channels) {
      if (y_ < strip_.y0 || y_ >= strip_.y1) continue;
      Tile v[Plane::kOut][4];
      for (int i = 0; i < Plane::kOut; ++i) load_transposed(from + (row * Plane::kOut + i) * kTileBytes, v[i]);
      for (int i = 0; i < Plane::kOut; ++i) {
        for (int j = 0; j < 4; ++j) v[i][j] = bits(__hmul2(halves(v[i][j]), scale_[j]));
        store_if(8 * i < columns_left_, to_, i, 16 * p_.out_channels, v[i]);
      }
    }
  }

 private:
  /// Stores 16 bytes at `i * stride` bytes past `to`, if they are wanted. It mirrors RowReader::load_or_zero.
  __device__ static void store_if(bool wanted, __half* to, int i, uint32_t stride, const Tile (&t)[4]) {
    asm volatile(
        "{ .reg .pred p; .reg .u64 a; setp.ne.u32 p, %7, 0; mad.wide.u32 a, %5, %6, %4;"
        "  @p st.global.v4.u32 [a], {%0,%1,%2,%3}; }"
        :
        : "r"(t[0]), "r"(t[1]), "r"(t[2]), "r"(t[3]), "l"(to), "r"(stride), "r"(i), "r"(static_cast<int>(wanted)));
  }

  const FilterParams& p_;
  const Strip& strip_;
  uint32_t row_address_;
  int columns_left_, y_;
  __half* to_;
  __half2 scale_[4];
};

}  // namespace gan::ops::cuda::nhwc
