#pragma once

#include "ops/cuda/common/barrier.cuh"
#include "ops/cuda/filtered_lrelu/nhwc/strip.cuh"

namespace gan::ops::cuda::nhwc {

/// A RowReader that first takes the pixels through a 1x1 convolution from kDepth channels, whose result then never
/// reaches global memory. The copy engine brings the warp's row with all its channels. The weights are the left
/// operand, in registers, so the product has a channel to a row, as the planes want it. It needs sm_90.
template <typename Plane, int kDepth>
class MixingReader {
  static constexpr int kPixelBytes = 2 * kDepth;
  static constexpr int kRowBytes = 8 * Plane::kIn * kPixelBytes;
  static constexpr int kWarpBytes = kRowBytes + 16;  // with a barrier

 public:
  static constexpr int kBytes = kTeamWarps * kWarpBytes;
  /// A tuning choice, like RowReader::kRegisters. This reader needs more, since the weights take kDepth / 2 registers.
  static constexpr int kRegisters = 136;

  __device__ MixingReader(const FilterParams& p, const Strip& strip, int row)
      : p_(p),
        strip_(strip),
        row_address_(strip.planes + lane_index() * Plane::kBytes + row * kTileRowBytes),
        pixels_(strip.planes + kStripChannels * Plane::kBytes + row * kWarpBytes),
        arrived_(pixels_ + kRowBytes),
        row_(row),
        y_(strip.in_y0 + row) {
    if (lane_index() == 0) {
      arrived_.init(1);
      Barrier::publish();
    }
    fetch();
    for (int j = 0; j < 4; ++j) {
      const int c = strip.c0 + lane_index() / 8 * 8 + 2 * j + lane_index() / 4 % 2;  // of plane 8j + lane / 4
      scale_[j] = p.in_scale_of(strip.n, c);
      bias_[j] = p.bias_of(c);
      for (int i = 0; i < kLoads; ++i) {
        weights_[j][i] =
            c < p.channels ? reinterpret_cast<const Load*>(p.mix + c * kDepth)[4 * i + lane_index() % 4] : Load{};
      }
    }
    fill(0);
  }

  /// Fills the next row of input tiles, which is row `step`, and starts to fetch the one after.
  __device__ void fill(int step) {
    arrived_.wait(step);
    // Pixels outside the map are not copied, and whatever comes of their place is masked.
    const int x_end = within(y_, strip_.in_y1) ? p_.in_w : 0;
    __half2 peak = halves(0);
#pragma unroll
    for (int tile = 0; tile < Plane::kIn; ++tile) {
      const int x = strip_.in_x0 + 8 * tile + lane_index() % 4 * 2;
      const Tile mask = (within(x, x_end) ? 0xffffU : 0) | (within(x + 1, x_end) ? 0xffff0000U : 0);
      float sums[2][2][2] = {};
      multiply(tile, sums);
      Tile planes[4];
      for (int j = 0; j < 4; ++j) {
        const float (&pair)[2] = sums[j / 2][j % 2];
        planes[j] = mask & bits(__floats2half2_rn(pair[0] * scale_[j] + bias_[j], pair[1] * scale_[j] + bias_[j]));
        peak = ClampNotes::raised(peak, planes[j]);
      }
      store_tiles(row_address_ + Plane::input(step) + tile * kTileBytes, planes);
    }
    ClampNotes(strip_).note(p_.taps, step, row_, peak);
    y_ += 8;
    if (step < strip_.steps) fetch();
  }

 private:
  // The channels are summed in the order in which lanes load them. These sizes meet the fewest bank conflicts.
  static constexpr int kLoadTiles = kDepth % 32 == 0 ? 4 : 2;
  static constexpr int kLoads = kDepth / 8 / kLoadTiles;
  using Load = Pack<Tile, kLoadTiles>;

  __device__ void fetch() const {
    __syncwarp();
    if (lane_index() != 0) return;
    const int x0 = max(strip_.in_x0, 0);
    const int count = min(strip_.in_x0 + 8 * Plane::kIn, p_.in_w) - x0;
    if (count > 0 && within(y_, strip_.in_y1)) {
      const __half* const from = p_.x + ((int64_t{strip_.n} * p_.in_h + y_) * p_.in_w + x0) * kDepth;
      arrived_.arrive_after_copy(pixels_ + (x0 - strip_.in_x0) * kPixelBytes, from, count * kPixelBytes);
    } else {
      arrived_.arrive();
    }
  }

  __device__ void multiply(int tile, float (&sums)[2][2][2]) const {
    const uint32_t pixel = pixels_ + (8 * tile + lane_index() / 4) * kPixelBytes;
    const auto* const loads = static_cast<const Load*>(__cvta_shared_to_generic(pixel)) + lane_index() % 4;
#pragma unroll
    for (int i = 0; i < kLoads; ++i) {
      const Load load = loads[4 * i];
      for (int k = 0; k < kLoadTiles; k += 2) {
        for (int half = 0; half < 2; ++half) {
          const Tile* const top = weights_[2 * half][i].values + k;
          const Tile* const bottom = weights_[2 * half + 1][i].values + k;
          mma16({{top[0], bottom[0]}, {top[1], bottom[1]}}, load.values[k], load.values[k + 1], sums[half]);
        }
      }
    }
  }

  const FilterParams& p_;
  const Strip& strip_;
  uint32_t row_address_, pixels_;
  Barrier arrived_;
  int row_, y_;
  Load weights_[4][kLoads];
  float scale_[4], bias_[4];
};

}  // namespace gan::ops::cuda::nhwc
