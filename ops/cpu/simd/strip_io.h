// How one vector of a strip's channels comes from x and goes to y: scales, bias, padding and any strides.
#pragma once

#include <algorithm>

#include "ops/cpu/simd/kernels.h"
#include "ops/cpu/simd/vector.h"

namespace gan::ops::cpu::simd::GAN_SIMD {

/// The vectors in a strip's channels, which share their cache lines.
inline constexpr int64_t kStreams = kStripChannels / kLanes;

/// Prefetches a part of a row bit by bit, so that the wait for memory hides behind arithmetic.
class Lookahead {
 public:
  Lookahead(const void* base, int64_t offset, int64_t step, int64_t count)
      : base_(base), offset_(offset), step_(step), count_(count) {}

  /// Prefetches the next few columns. Sixteen calls by each of a strip's streams cover 64 columns.
  void advance() {
    if (count_ <= 0) return;
    GAN_UNROLL
    for (int i = 0; i < 4 / kStreams; ++i, --count_, offset_ += step_) prefetch(base_, offset_);
  }

 private:
  const void* base_;
  int64_t offset_, step_, count_;
};

class StripIo {
 public:
  /// The strip depends on `input_columns` columns of x from `input_column` on. They may reach outside it.
  StripIo(const detail::FilteredLReluProblem& p, const Strip& strip, int64_t channel, int64_t input_column,
          int64_t input_columns)
      : x_(p.x),
        y_(p.y),
        strip_(strip),
        channel_(channel),
        live_(p.channels - channel),
        input_column_(input_column),
        input_columns_(input_columns),
        in_scale_(channel_values(p.in_scale, strip.sample * p.in_scale_stride, 1)),
        bias_(channel_values(static_cast<const float*>(p.bias), 0, 0)),
        out_scale_(channel_values(p.out_scale, strip.sample * p.out_scale_stride, 1)) {}

  /// False if every lane is padding. Then only zeros are stored, and nothing may be loaded.
  bool live() const { return live_ > 0; }

  /// Reads the strip's part of a row of x into out[0, width), with zeros for what lies outside either.
  void load_row(int64_t row, int64_t width, Vector* out) const {
    const bool inside = row >= 0 && row < x_.h;
    const int64_t begin = inside ? std::clamp<int64_t>(-input_column_, 0, input_columns_) : 0;
    const int64_t end = inside ? std::clamp(x_.w - input_column_, begin, input_columns_) : 0;
    for (int64_t j = 0; j < begin; ++j) out[j] = Vector{};
    for (int64_t j = end; j < width; ++j) out[j] = Vector{};

    // The members are copied because, for all the compiler knows, a store could change them.
    const auto convert = [=, x = static_cast<const float*>(x_.data), first = offset(x_, row, input_column_),
                          step = x_.stride_w, scale = in_scale_, bias = bias_](auto read) {
      for (int64_t j = begin; j < end; ++j) out[j] = read(x + (first + j * step)) * scale + bias;
    };
    if (is_whole(x_)) {
      convert([live = live_](const float* in) { return first_lanes(load(in), live); });
    } else {
      convert([this](const float* in) { return gather(in, x_.stride_c, live_); });
    }
  }

  void store_row(int64_t row, const Vector* in) const {
    const auto convert = [=, y = static_cast<float*>(y_.data) + offset(y_, row, strip_.column), step = y_.stride_w,
                          columns = strip_.columns, scale = out_scale_, live = live_](auto write) {
      for (int64_t j = 0; j < columns; ++j) write(y + j * step, live > 0 ? first_lanes(in[j] * scale, live) : Vector{});
    };
    if (is_whole(y_)) {
      convert([](float* out, Vector v) { store(out, v); });
    } else {
      convert([this](float* out, Vector v) { scatter(out, y_.stride_c, y_.c - channel_, v); });
    }
  }

  Lookahead before_loading(int64_t row) const { return lookahead(x_, row, input_column_, input_columns_); }
  Lookahead before_storing(int64_t row) const { return lookahead(y_, row, strip_.column, strip_.columns); }

 private:
  Vector channel_values(const float* values, int64_t first, float absent) const {
    return values != nullptr && live() ? gather(values + first + channel_, 1, live_) : broadcast(absent);
  }

  bool is_whole(const detail::Map& map) const { return map.stride_c == 1 && channel_ + kLanes <= map.c; }

  int64_t offset(const detail::Map& map, int64_t row, int64_t column) const {
    return strip_.sample * map.stride_n + channel_ * map.stride_c + row * map.stride_h + column * map.stride_w;
  }

  /// This stream's share of the prefetching of a row. The streams take turns at the columns.
  Lookahead lookahead(const detail::Map& map, int64_t row, int64_t column, int64_t columns) const {
    const int64_t turn = (channel_ - strip_.channel) / kLanes;
    return {map.data, offset(map, row, column + turn), kStreams * map.stride_w, (columns + kStreams - 1) / kStreams};
  }

  detail::Map x_, y_;
  Strip strip_;
  int64_t channel_;
  int64_t live_;  ///< channels from channel_ on that are not padding; it may exceed the lanes, or be negative
  int64_t input_column_, input_columns_;
  Vector in_scale_, bias_, out_scale_;
};

}  // namespace gan::ops::cpu::simd::GAN_SIMD
