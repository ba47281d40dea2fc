// A warp's filter for float16, on the tensor cores. Each pass is a product with a banded matrix of taps (see the
// diagram in ../nhwc/plane_filter.cuh), and takes 16 high-rate rows of a strip through the registers.
#pragma once

#include "ops/cuda/common/mma.cuh"
#include "ops/cuda/filtered_lrelu/strided/geometry.cuh"

namespace gan::ops::cuda::strided {

/// A strip's width at the input, at up 2: a tuning choice. A wider strip spends less on its halo, but a warp holds
/// the strip's rows in registers at every rate. It is a multiple of 16, since tiles are loaded in pairs.
constexpr int kInputColumns = 48;
/// The high-rate columns that those inputs are enough for, at the worst phase. All other widths follow from this.
constexpr int kHighColumns = 2 * (kInputColumns - kTapsPerPhase) + 1;
constexpr int kHighTiles = ceil_div(kHighColumns, 8);
using HighRows = Tile2[kHighTiles];

/// A filter's taps, one in each lane, as the source of the matrices M[r][c] = taps[first + r * row_step + c * step].
class Band {
 public:
  __device__ Band(const Taps& taps, const float (&term)[kMostTaps], float gain, int row_step, int step)
      : mine_(gain * tap(taps, term, lane_index())), row_step_(row_step), step_(step) {}

  __device__ Tile tile(int first) const {
    const unsigned i = first + lane_index() / 4 * row_step_ + lane_index() % 4 * 2 * step_;
    const auto entry = [&](unsigned index) { return __shfl_sync(kAllLanes, mine_, static_cast<int>(min(index, 31U))); };
    return bits({entry(i), entry(i + step_)});
  }

  __device__ Tile4 square(int first) const {
    const auto column = [&](int from) { return Tile2{tile(from), tile(from + 8 * row_step_)}; };
    return {column(first), column(first + 8 * step_)};
  }

 private:
  __half mine_;
  int row_step_, step_;
};

template <int kUp, int kRows, int kTerms>
class HalfUpsampler {
 public:
  static constexpr int kTiles = round_up(inputs_for(kHighColumns, kUp), 16) / 8;
  using Buffer = Rows<__half, kRows, 8 * kTiles>;

  __device__ HalfUpsampler(const Source& source, const Origin& origin) {
    for (int term = 0; term < kTerms; ++term) {
      const Band y(source.taps, source.taps.y[term], kUp, -1, kUp);
      const Band x(source.taps, source.taps.x[term], kUp * source.gain, -1, kUp);
      for (int i = 0; i < kUp / 2; ++i) {
        y_[term][i] = y.square(origin.tap_y - 16 * i);
        x_[term][i] = x.square(origin.tap_x - 16 * i);
      }
    }
  }

  /// Takes in the 8 rows of the buffer from `row` on.
  __device__ void advance(const Buffer& buffer, int row) {
    for (int i = 0; i < kTiles; i += 2) {
      Tile pair[2];
      const int lane = lane_index();
      load_transposed(shared_address(&buffer.at[row + lane % 8][8 * i + lane % 16 / 8 * 8]), pair);
      for (int k = 0; k < 2; ++k) {
        older_[i + k] = newer_[i + k];
        newer_[i + k] = pair[k];
      }
    }
  }

  /// Makes the step's 16 high-rate rows from 16 * chunk on. Call it for each chunk in turn.
  __device__ void run(const Buffer& buffer, int chunk, HighRows& high) {
    if (chunk % (kUp / 2) == 0) advance(buffer, chunk / (kUp / 2) * 8);
    for (Tile2& tile : high) tile = {};
#pragma unroll
    for (int term = 0; term < kTerms; ++term) {
      Tile2 tall[kTiles];
      for (int i = 0; i < kTiles; ++i) tall[i] = mma16(y_[term][chunk % (kUp / 2)], older_[i], newer_[i]);
#pragma unroll
      for (int j = 0; j < kHighTiles; ++j) high[j] = along_x(tall, x_[term][j % kUp / 2], j, high[j]);
    }
  }

 private:
  __device__ static Tile2 along_x(const Tile2 (&tall)[kTiles], const Tile4& f, int j, Tile2 sum) {
    const int i = j / kUp;
    const Tile left = j % 2 == 0 ? f.left.top : f.left.bottom;
    const Tile right = j % 2 == 0 ? f.right.top : f.right.bottom;
    if (i == kTiles - 1 || (kUp == 4 && j % 4 == 0)) return mma8(tall[i], left, sum);  // `right` is zero, or not needed
    if (i % 2 == 1) return mma8(tall[i + 1], right, mma8(tall[i], left, sum));  // not an aligned quad of registers
    return mma16({tall[i], tall[i + 1]}, left, right, sum);
  }

  Tile4 y_[kTerms][kUp / 2], x_[kTerms][kUp / 2];
  Tile older_[kTiles] = {}, newer_[kTiles] = {};  ///< x runs down these and y across
};

template <int kDown, int kRows, int kTerms>
class HalfDownsampler {
 public:
  static constexpr int kWidth = outputs_from(kHighColumns, kDown);
  using Buffer = Rows<__half, kRows, round_up(kWidth, kPatchColumns)>;

  __device__ explicit HalfDownsampler(const Taps& taps) {
    for (int term = 0; term < kTerms; ++term) {
      const Band y(taps, taps.y[term], 1, -kDown, 1);
      const Band x(taps, taps.x[term], 1, -kDown, 1);
      for (int i = 0; i < kDown / 2; ++i) y_[term][i] = y.square(kDown * kRunIn + 16 * i);
      for (int i = 0; i < kSpan; ++i) x_[term][i] = x.square(16 * i);
    }
  }

  /// Takes the step's high-rate rows from 16 * chunk on. Call it for each chunk in turn.
  __device__ void run(const HighRows& high, int chunk, Buffer& buffer) {
#pragma unroll
    for (int term = 0; term < kTerms; ++term) {
#pragma unroll
      for (int i = 0; i < kTiles; i += 2) {
        const Tile2 upper = along_x(high, &Tile2::top, term, i / 2);  // x runs down these and y across
        const Tile2 lower = along_x(high, &Tile2::bottom, term, i / 2);
        const Tile4& f = y_[term][chunk % (kDown / 2)];
        sums_[i] = mma16(f, upper.top, lower.top, sums_[i]);
        if (i + 1 < kTiles) sums_[i + 1] = mma16(f, upper.bottom, lower.bottom, sums_[i + 1]);
      }
    }
    if ((chunk + 1) % (kDown / 2) != 0) return;
    // 8 * kDown high-rate rows touch 13 outputs: they complete the top 8, and begin the next.
    const int lane = lane_index();
    for (int i = 0; i < kTiles; ++i) {
      *reinterpret_cast<Tile*>(&buffer.at[chunk / (kDown / 2) * 8 + lane / 4][8 * i + lane % 4 * 2]) = sums_[i].top;
      sums_[i] = {sums_[i].bottom, 0};
    }
  }

 private:
  static constexpr int kTiles = (kWidth + 7) / 8;
  /// The pairs of high-rate tiles that 16 outputs read.
  static constexpr int kSpan = ceil_div((16 - 1 + kTapsPerPhase) * kDown, 16);

  /// Filters 8 of the 16 high-rate rows along x, giving the 16 output columns from 16 * block on.
  __device__ Tile2 along_x(const HighRows& high, Tile Tile2::* half, int term, int block) const {
    Tile2 sum{};
#pragma unroll
    for (int i = 0; i < kSpan; ++i) {
      const int j = 2 * (kDown * block + i);
      if (j + 1 < kHighTiles) {
        sum = mma16(x_[term][i], high[j].*half, high[j + 1].*half, sum);
      } else if (j < kHighTiles) {
        sum = mma8(x_[term][i].left, high[j].*half, sum);
      }
    }
    return sum;
  }

  Tile4 y_[kTerms][kDown / 2], x_[kTerms][kSpan];
  Tile2 sums_[kTiles] = {};
};

template <typename Factors, bool kRadialUp, bool kRadialDown>
class HalfFilter {
 public:
  using Chain = Factors;
  using Up = HalfUpsampler<Chain::kUp, Chain::kInRows, kRadialUp ? kMostTerms : 1>;
  using GateUp = HalfUpsampler<Chain::kGated ? Chain::kGateUp : 2, 8, 1>;
  using Down = HalfDownsampler<Chain::kDown, Chain::kOutRows, kRadialDown ? kMostTerms : 1>;
  static constexpr int kLeadRows = 8;
  static constexpr int kBlocksPerSm = Chain::kGated || kRadialDown ? 1 : 2;  // gated or 2-D would spill at 2
  struct Scratch {};

  __device__ HalfFilter(const Params& p, const Origin& input, const Origin& gate, Scratch&)
      : up_(p.input, input),
        gate_up_(p.gate, gate),
        down_(p.down),
        slope_(__float2half2_rn(p.slope)),
        clamp_(__float2half2_rn(p.clamp)) {}

  /// Takes the last kLeadRows rows of the buffers, which come before the first step's.
  template <typename Plane>
  __device__ void lead_in(const Plane& plane) {
    up_.advance(plane.input, Chain::kInRows - kLeadRows);
    if constexpr (Chain::kGated) gate_up_.advance(plane.gate, 0);
  }

  template <typename Plane>
  __device__ void step(Plane& plane) {
#pragma unroll
    for (int chunk = 0; chunk < Chain::kHighRows / 16; ++chunk) {
      HighRows high;
      up_.run(plane.input, chunk, high);
      if constexpr (Chain::kGated) {
        HighRows gate;
        gate_up_.run(plane.gate, chunk, gate);
        for (int j = 0; j < kHighTiles; ++j) {
          high[j] = {gated(high[j].top, gate[j].top), gated(high[j].bottom, gate[j].bottom)};
        }
      } else {
        for (Tile2& t : high) t = {activated(t.top), activated(t.bottom)};
      }
      down_.run(high, chunk, plane.output);
    }
  }

 private:
  /// The leaky ReLU's derivative: 1 where t is positive, and elsewhere the slope.
  __device__ __half2 slope_at(Tile t) const {
    constexpr Tile kOnes = 0x3c003c00;
    const Tile positive = __hgt2_mask(halves(t), halves(0));
    return halves((kOnes & positive) | (bits(slope_) & ~positive));
  }

  __device__ Tile activated(Tile t) const { return clamp_tile(bits(__hmul2(halves(t), slope_at(t))), clamp_); }

  __device__ Tile gated(Tile t, Tile gate) const {
    const __half2 slope = slope_at(gate);
    return bits(__hmul2(halves(t), slope)) & ~__hgt2_mask(__habs2(__hmul2(halves(gate), slope)), clamp_);
  }

  Up up_;
  GateUp gate_up_;
  Down down_;
  __half2 slope_, clamp_;
};

}  // namespace gan::ops::cuda::strided
