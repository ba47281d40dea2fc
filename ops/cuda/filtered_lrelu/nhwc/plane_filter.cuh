// The FIR passes of the NHWC filtered_lrelu kernel, as matrix products on the tensor cores.
//
// Along one axis a FIR pass is linear, so it is a product with a matrix of taps. That matrix is banded (Toeplitz, in
// blocks): its rows repeat, shifted to the right. With filters f and g of 4 taps, and a dot for zero:
//
//     up 2:  U[r][c] = f[2c - r + 1]                  down 2:  D[r][c] = g[c - 2r]
//
//     | h0 |   | f1 f3  .  . |                                                         | h0 |
//     | h1 |   | f0 f2  .  . |   | x0 |                                                | h1 |
//     | h2 | = |  . f1 f3  . | * | x1 |               | y0 | = | g0 g1 g2 g3  .  . | * | h2 |
//     | h3 |   |  . f0 f2  . |   | x2 |               | y1 |   |  .  . g0 g1 g2 g3 |   | h3 |
//     | h4 |   |  .  . f1 f3 |   | x3 |                                                | h4 |
//     | h5 |   |  .  . f0 f2 |                                                         | h5 |
//
// So the zeros that upsampling inserts, and the samples that downsampling drops, are never formed. A matrix on the left
// of a plane X filters along y, and its transpose on the right filters along x:
//
//     Y = D * activate(U * X * transpose(U)) * transpose(D)
//
// A down filter that is not separable is a sum of such terms, each with its own D for y and for x. Since the band
// repeats, one or two 16x16 blocks of each matrix serve the whole plane. A warp builds them once, in registers, and
// skips the blocks off the band. The result of one mma is laid out as an operand of the next, so the upsampled plane
// never leaves the registers.
#pragma once

#include "ops/cuda/filtered_lrelu/nhwc/strip.cuh"

namespace gan::ops::cuda::nhwc {

/// Filters a warp's four planes: up along y, up along x, the activation, down along x, down along y. Each pass is a
/// product with a banded matrix of taps. Warp w has channels w, w + 8, ... of the strip, so that all warps gain alike
/// from skipping the channels that are only padding.
template <typename Plane, int kTerms>
class PlaneFilter {
 public:
  __device__ PlaneFilter(const FilterParams& p, const Strip& strip, int warp)
      : taps_(p.taps),
        notes_(strip),
        first_plane_(strip.planes + (warp / 2 * 8 + warp % 2) * Plane::kBytes),
        live_planes_((p.channels - strip.c0 - warp + kTeamWarps - 1) / kTeamWarps * (strip.paired ? 2 : 1)) {
    for (int i = 0; i < Plane::kOutRows; ++i) {
      up_y_[i] = banded(taps_.up_y, strip.in_y0 * kUp + p.top - 2 * strip.y0 - 16 * i, -1, kUp);
      up_x_[i] = banded(taps_.up_x, strip.in_x0 * kUp + p.left - 2 * strip.x0 - 16 * i, -1, kUp);
    }
    // Going down, 16 high-rate samples touch 13 outputs. So the top of a product completes the 8 outputs that the one
    // before it began, and its bottom begins the next 8.
    for (int term = 0; term < kTerms; ++term) {
      down_y_[term] = banded(taps_.down_y[term], 2 * kRunIn, -2, 1);
      down_x_[term] = banded(taps_.down_x[term], 2 * 8, -2, 1);
    }
  }

  __device__ void run(int step) {
    const int lane = lane_index();
    const uint32_t from = first_plane_ + Plane::input(step + lane / 8 % 2) + lane % 8 * kTileRowBytes;
    const uint32_t to = first_plane_ + Plane::output(step) + lane * sizeof(Tile);
    if (notes_.must_clamp(step)) {
      filter_live_planes<true>(from, to);
    } else if (live_planes_ < kPlanes) {
      filter_live_planes<false>(from, to);
    } else {  // With no branch between planes, the compiler overlaps them.
#pragma unroll
      for (int i = 0; i < kPlanes; ++i) filter_plane<false>(from + i * kPlaneStride, to + i * kPlaneStride, begun_[i]);
    }
  }

 private:
  static constexpr int kUp = Plane::kFactor;
  static constexpr int kIn = Plane::kIn, kHigh = Plane::kHigh, kOut = Plane::kOut;
  static constexpr int kPlanes = kStripChannels / kTeamWarps;
  static constexpr int kPlaneStride = 2 * Plane::kBytes;

  /// The matrix M[r][c] = taps[first + r * row_step + c * column_step], with zero outside the filter.
  __device__ static Tile4 banded(const TapRow& row, int first, int row_step, int column_step) {
    const int lane = lane_index();
    const __half mine = row.taps[lane];
    const auto entry = [&](int r, int c) {
      const unsigned i = first + (r + lane / 4) * row_step + (c + lane % 4 * 2) * column_step;
      return __shfl_sync(kAllLanes, mine, static_cast<int>(min(i, 31U)));
    };
    const auto tile = [&](int r, int c) { return bits({entry(r, c), entry(r, c + 1)}); };
    return {{tile(0, 0), tile(8, 0)}, {tile(0, 8), tile(8, 8)}};
  }

  template <bool kClamps>
  __device__ Tile activate(Tile t) const {
    const Tile folded = bits(__hfma2(__habs2(halves(t)), taps_.fold, halves(t)));
    return kClamps ? clamp_tile(folded, taps_.clamp) : folded;
  }

  /// Makes high-rate tile column j from 16 rows that are already upsampled along y.
  __device__ Tile2 up_along_x(const Tile2 (&tall)[kIn], int j) const {
    const int i = j / kUp;
    const Tile4& f = up_x_[j % kUp / 2];
    const Tile left = j % 2 == 0 ? f.left.top : f.left.bottom;
    const Tile right = j % 2 == 0 ? f.right.top : f.right.bottom;
    if (i == kIn - 1 || (kUp == 4 && j % 4 == 0)) return mma8(tall[i], left);  // `right` is zero, or not needed
    if (i % 2 == 1) return mma8(tall[i + 1], right, mma8(tall[i], left));      // not an aligned quad of registers
    return mma16({tall[i], tall[i + 1]}, left, right);
  }

  /// Adds one separable term's part of 16 output rows.
  __device__ void down(const Tile2 (&high)[kHigh], int term, Tile2 (&out)[kOut]) const {
    // x runs down these and y across: the first and the second 8 high-rate rows.
    Tile2 a[kOut + 1];
    Tile2 b[kOut + 1];
    for (int j = 0; j < kOut; ++j) {
      a[j] = mma16(down_x_[term], high[2 * j].top, high[2 * j + 1].top);
      b[j] = mma16(down_x_[term], high[2 * j].bottom, high[2 * j + 1].bottom);
    }
    a[kOut] = mma8(down_x_[term].left, high[kHigh - 1].top);
    b[kOut] = mma8(down_x_[term].left, high[kHigh - 1].bottom);
    for (int j = 0; j < kOut; ++j) {
      out[j] = mma16(down_y_[term], add(a[j].bottom, a[j + 1].top), add(b[j].bottom, b[j + 1].top), out[j]);
    }
  }

  /// Adds the first two terms' part. Along x they share a product, as its top and its bottom. Its sums then run over
  /// both of an output tile's blocks with no addition between, and along y the two terms are the two halves of the
  /// depth.
  __device__ void down_in_pair(const Tile2 (&high)[kHigh], Tile2 (&out)[kOut]) const {
    const Tile4 &x0 = down_x_[0], &x1 = down_x_[1], &y0 = down_y_[0], &y1 = down_y_[1];
    const Tile4 own{{x0.left.bottom, x1.left.bottom}, {x0.right.bottom, x1.right.bottom}};
    const Tile4 next{{x0.left.top, x1.left.top}, {x0.right.top, x1.right.top}};
#pragma unroll
    for (int j = 0; j < kOut; ++j) {
      Tile2 a = mma16(own, high[2 * j].top, high[2 * j + 1].top);
      Tile2 b = mma16(own, high[2 * j].bottom, high[2 * j + 1].bottom);
      if (j < kOut - 1) {
        a = mma16(next, high[2 * j + 2].top, high[2 * j + 3].top, a);
        b = mma16(next, high[2 * j + 2].bottom, high[2 * j + 3].bottom, b);
      } else {
        a = mma8(next.left, high[kHigh - 1].top, a);
        b = mma8(next.left, high[kHigh - 1].bottom, b);
      }
      out[j] = mma16({y0.right, y1.right}, b.top, b.bottom, mma16({y0.left, y1.left}, a.top, a.bottom));
    }
  }

  template <bool kClamps>
  __device__ void filter_live_planes(uint32_t from, uint32_t to) {
#pragma unroll
    for (int i = 0; i < kPlanes; ++i) {
      if (i < live_planes_) {
        filter_plane<kClamps>(from + i * kPlaneStride, to + i * kPlaneStride, begun_[i]);
      } else {
        for (int j = 0; j < Plane::kOutTiles; ++j) store_elements(to + i * kPlaneStride + j * kTileBytes, 0);
      }
    }
  }

  template <bool kClamps>
  __device__ void filter_plane(uint32_t from, uint32_t to, Tile (&begun)[kOut]) const {
    Tile in[kIn][2];  // x runs down these and y across
    for (int i = 0; i < kIn; ++i) load_transposed(from + i * kTileBytes, in[i]);
    if constexpr (!Plane::kWarpSpecialised) __syncwarp();  // the output may replace what was just read
#pragma unroll
    for (int row = 0; row < Plane::kOutRows; ++row) {
      Tile2 tall[kIn];  // from here on, y runs down and x across
      for (int i = 0; i < kIn; ++i) tall[i] = mma16(up_y_[row], in[i][0], in[i][1]);
      Tile2 high[kHigh];
#pragma unroll
      for (int j = 0; j < kHigh; ++j) {
        const Tile2 t = up_along_x(tall, j);
        high[j] = {activate<kClamps>(t.top), activate<kClamps>(t.bottom)};
      }
      Tile2 out[kOut] = {};
      if constexpr (kTerms >= 2) down_in_pair(high, out);
      if constexpr (kTerms % 2 == 1) down(high, kTerms - 1, out);
      for (int j = 0; j < kOut; ++j) {
        store_elements(to + (row * kOut + j) * kTileBytes, add(begun[j], out[j].top));
        begun[j] = out[j].bottom;
      }
    }
  }

  const FilterTaps& taps_;
  ClampNotes notes_;
  uint32_t first_plane_;
  int live_planes_;
  Tile4 up_y_[Plane::kOutRows], up_x_[Plane::kOutRows], down_y_[kTerms], down_x_[kTerms];
  Tile begun_[kPlanes][kOut] = {};  ///< the 8 output rows that the last product began
};

}  // namespace gan::ops::cuda::nhwc
