#pragma once

#include "ops/cuda/common/colours.cuh"
#include "ops/cuda/filtered_lrelu/nhwc/row_movers.cuh"

namespace gan::ops::cuda::nhwc {

/// A RowWriter that takes the strip's channels through ToRGB, and writes only their share of each colour. The last
/// feature map then never reaches global memory.
template <typename Plane>
class ColourWriter {
 public:
  __device__ ColourWriter(const FilterParams& p, const Strip& strip, int row)
      : p_(p),
        strip_(strip),
        row_address_(strip.planes + (lane_index() / 16 * 8 + lane_index() % 8) * Plane::kBytes + row * kTileRowBytes),
        y_(strip.y0 - kRunIn + row) {
    const detail::ColourShares& colours = p.colours;
    const int colour = lane_index() % 4;
    const int64_t plane = (int64_t{strip.n} * p.groups + strip.c0 / kStripChannels) * colours.count + colour;
    columns_left_ = colour < colours.count ? strip.x1 - strip.x0 - lane_column() : 0;
    to_ = colours.shares + (plane * p.out_h + y_) * p.out_w + strip.x0 + lane_column();
    const auto weight_of = [&](int o, int c) {
      const bool real = o < colours.count && c < colours.inputs;
      return real ? colours.weight[o * colours.inputs + c] * p.out_scale_of(strip.n, c) : 0;
    };
    for (int j = 0; j < 4; ++j) weights_[j] = colour_weights(lane_channel(strip) + 2 * j, weight_of);
  }

  /// Writes the output of `step`. Steps must come in order.
  __device__ void drain(int step) {
    const uint32_t from = row_address_ + Plane::output(step);
    for (int row = 0; row < Plane::kOutRows; ++row, y_ += 8, to_ += 8 * p_.out_w) {
      if (y_ < strip_.y0 || y_ >= strip_.y1) continue;
#pragma unroll
      for (int i = 0; i < Plane::kOut; i += 2) {
        // Two tiles of pixels are a left operand's rows. The last tile has no partner, and is taken twice.
        const int tile = row * Plane::kOut + (i + 1 < Plane::kOut ? i + lane_index() / 8 % 2 : i);
        float sums[2][2] = {};
        for (int j = 0; j < 4; j += 2) {
          Tile v[4];
          load_transposed(from + tile * kTileBytes + 8 * j * Plane::kBytes, v);
          mma16({{v[0], v[1]}, {v[2], v[3]}}, weights_[j], weights_[j + 1], sums);
        }
        for (int half = 0; half < 2; ++half) {
          if (8 * (i + half) < columns_left_) to_[8 * (i + half)] = colour_of(sums[half]);
        }
      }
    }
  }

 private:
  const FilterParams& p_;
  const Strip& strip_;
  uint32_t row_address_;
  int columns_left_, y_;
  float* to_;
  Tile weights_[4];
};

}  // namespace gan::ops::cuda::nhwc
