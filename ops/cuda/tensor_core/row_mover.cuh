#pragma once

#include "ops/cuda/tensor_core/strip.cuh"

namespace gan::ops::cuda::tensor_core {

/// Moves one row of every tile between the channels-last maps and the planes, scaling on the way in and out.
/// A lane moves 8 channels of one column. The transposing store then gives channel 8q + 2j + e of the strip the plane
/// 8j + 2q + e, and the transposing load undoes that.
template <typename Plane>
class RowMover {
 public:
  /// Fills the first row of input tiles, and starts to fetch the second.
  __device__ RowMover(const FilterParams& p, const Strip& strip, int row)
      : p_(p),
        strip_(strip),
        column_(lane_index() / 4),
        first_channel_(strip.c0 + lane_index() % 4 * 8),
        row_address_(strip.planes + row * kTileRowBytes),
        in_y_(strip.in_y0 + row),
        in_y_end_(first_channel_ < p.channels ? max(0, min(last_needed_row() + 1, p.in_h)) : 0),
        out_y_(strip.y0 - kRunIn + row),
        from_(p.x + offset(in_y_, strip.in_x0, p.in_h, p.in_w, p.in_channels)),
        to_(p.y + offset(out_y_, strip.x0, p.out_h, p.out_w, p.out_channels)) {
    Row first;
    fetch(in_y_, first);
    fetch(in_y_ + 8, fetched_);
    read_scales();
    store_row(0, first);
  }

  /// Fills the next row of input tiles, which is row `step`, and starts to fetch the one after.
  __device__ void fill(int step) {
    store_row(step, fetched_);
    fetch(in_y_, fetched_);
  }

  /// Writes the next step's output, which is that of `step`.
  __device__ void drain(int step) {
    const uint32_t from = row_address_ + lane_index() * Plane::kBytes + Plane::output(step);
    const int x_end = first_channel_ < p_.out_channels ? strip_.x1 : 0;
    for (int row = 0; row < Plane::kOutRows; ++row, out_y_ += 8, to_ += 8 * p_.out_w * p_.out_channels) {
      if (out_y_ < strip_.y0 || out_y_ >= strip_.y1) continue;
      Tile v[Plane::kOut][4];
      for (int i = 0; i < Plane::kOut; ++i) load_transposed(from + (row * Plane::kOut + i) * kTileBytes, v[i]);
      for (int i = 0; i < Plane::kOut; ++i) {
        for (int j = 0; j < 4; ++j) v[i][j] = bits(__hmul2(halves(v[i][j]), out_scale_[j]));
        store_if(strip_.x0 + column_ + 8 * i < x_end, to_, i, 16 * p_.out_channels, v[i]);
      }
    }
  }

 private:
  using Row = Tile[Plane::kIn][4];

  // These two move 16 bytes at `i * stride` bytes past a pointer. In C++ each costs a branch and a 64-bit product.
  __device__ static void load_or_zero(bool wanted, const __half* from, int i, uint32_t stride, Tile (&t)[4]) {
    for (Tile& pair : t) pair = 0;
    asm volatile(
        "{ .reg .pred p; .reg .u64 a; setp.ne.u32 p, %7, 0; mad.wide.u32 a, %5, %6, %4;"
        "  @p ld.global.nc.v4.u32 {%0,%1,%2,%3}, [a]; }"
        : "+r"(t[0]), "+r"(t[1]), "+r"(t[2]), "+r"(t[3])
        : "l"(from), "r"(stride), "r"(i), "r"(static_cast<int>(wanted)));
  }
  __device__ static void store_if(bool wanted, __half* to, int i, uint32_t stride, const Tile (&t)[4]) {
    asm volatile(
        "{ .reg .pred p; .reg .u64 a; setp.ne.u32 p, %7, 0; mad.wide.u32 a, %5, %6, %4;"
        "  @p st.global.v4.u32 [a], {%0,%1,%2,%3}; }"
        :
        : "r"(t[0]), "r"(t[1]), "r"(t[2]), "r"(t[3]), "l"(to), "r"(stride), "r"(i), "r"(static_cast<int>(wanted)));
  }

  __device__ int last_needed_row() const {
    return Plane::first_input(2 * (strip_.y1 - 1) + kDownTaps - 1, p_.top) + kTapsPerPhase - 1;
  }

  __device__ int64_t offset(int y, int x0, int height, int width, int channels) const {
    return ((int64_t{strip_.n} * height + y) * width + x0 + column_) * channels + first_channel_;
  }

  __device__ bool inside(int y, int tile) const {
    return static_cast<unsigned>(y) < static_cast<unsigned>(in_y_end_) &&
           static_cast<unsigned>(strip_.in_x0 + column_ + 8 * tile) < static_cast<unsigned>(p_.in_w);
  }

  __device__ void read_scales() {
    const auto pair = [&](const auto* values, int64_t sample_stride, int j, float absent) {
      const auto one = [&](int c) {
        return values != nullptr && c < p_.channels ? static_cast<float>(values[strip_.n * sample_stride + c]) : absent;
      };
      return __floats2half2_rn(one(first_channel_ + 2 * j), one(first_channel_ + 2 * j + 1));
    };
    for (int j = 0; j < 4; ++j) {
      in_scale_[j] = pair(p_.in_scale, p_.in_scale_stride, j, 1);
      bias_[j] = pair(p_.bias, 0, j, 0);
      out_scale_[j] = pair(p_.out_scale, p_.out_scale_stride, j, 1);
    }
  }

  __device__ void fetch(int y, Row& v) {
    for (int i = 0; i < Plane::kIn; ++i) load_or_zero(inside(y, i), from_, i, 16 * p_.in_channels, v[i]);
    from_ += 8 * p_.in_w * p_.in_channels;
  }

  __device__ void store_row(int step, Row& v) {
    for (int i = 0; i < Plane::kIn; ++i) {
      for (int j = 0; j < 4; ++j) {
        if (inside(in_y_, i)) v[i][j] = bits(__hfma2(halves(v[i][j]), in_scale_[j], bias_[j]));
      }
      store_transposed<Plane::kBytes, Plane::kPipelined>(row_address_ + Plane::input(step) + i * kTileBytes, v[i]);
    }
    in_y_ += 8;
  }

  const FilterParams& p_;
  const Strip& strip_;
  int column_, first_channel_;
  uint32_t row_address_;
  int in_y_, in_y_end_, out_y_;
  const __half* from_;
  __half* to_;
  Row fetched_;
  __half2 in_scale_[4], bias_[4], out_scale_[4];
};

}  // namespace gan::ops::cuda::tensor_core
