// A warp's filter in float32, for separable filters. A lane owns two of 64 high-rate columns. It keeps the rows that
// the passes along y need in its registers, so only the passes along x read shared memory.
#pragma once

#include "ops/cuda/walk/geometry.cuh"

namespace gan::ops::cuda::walk {

/// The inputs that two neighbouring high-rate samples read between them, or kUp such rows, whatever their phase.
constexpr int kWindow = kTapsPerPhase + 1;

struct Two {
  float left, right;

  __device__ void add(float tap, const Two& other) {
    left += tap * other.left;
    right += tap * other.right;
  }
};

template <int kUp, int kRows>
class FloatUpsampler {
 public:
  using Buffer = Rows<float, kRows, kUp == 2 ? 40 : 24>;
  using Phases = Pack<float, kWindow + 1>[kUp];

  /// The warp must synchronise before `phases` is used.
  __device__ FloatUpsampler(const Source& source, const Origin& origin, Phases& phases)
      : phases_(phases), column_(first_input<kUp>(2 * lane_index(), origin.tap_x)) {
    const Taps& taps = source.taps;
    const int lane = lane_index();
    for (int i = 0; i < kWindow; ++i) {
      const int index = (column_ + i) * kUp + origin.tap_x - 2 * lane;
      x_[i] = {kUp * tap(taps, taps.x[0], index), kUp * tap(taps, taps.x[0], index - 1)};
    }
    if (const int phase = lane / 8; phase < kUp) {
      phases[phase].values[lane % 8] = kUp * source.gain * tap(taps, taps.y[0], lane % 8 * kUp + origin.tap_y - phase);
    }
  }

  __device__ void advance(const Buffer& buffer, int row) {
    for (int i = 0; i + 1 < kWindow; ++i) rows_[i] = rows_[i + 1];
    Two& newest = rows_[kWindow - 1] = {};
    for (int i = 0; i < kWindow; ++i) newest.add(buffer.at[row][column_ + i], x_[i]);
  }

  /// The step's high-rate row m. Call it for each in turn.
  __device__ Two run(const Buffer& buffer, int m) {
    if (m % kUp == 0) advance(buffer, m / kUp);
    Two high{};
    for (int i = 0; i < kWindow; ++i) high.add(phases_[m % kUp].values[i], rows_[i]);
    return high;
  }

 private:
  const Phases& phases_;
  int column_;
  Two x_[kWindow], rows_[kWindow] = {};
};

template <int kDown, int kRows>
class FloatDownsampler {
 public:
  static constexpr int kTaps = kTapsPerPhase * kDown;
  static constexpr int kWidth = (64 - kTaps) / kDown + 1;
  using Buffer = Rows<float, kRows, kDown == 2 ? 32 : 16>;

  struct alignas(16) Scratch {
    float y_taps[kTaps], x_taps[kTaps];
    Pack<float, 2> rows[8][36];  ///< filtered along y; the last four pairs spread the rows over the banks
  };

  /// The warp must synchronise before `scratch` is used.
  __device__ FloatDownsampler(const Taps& taps, Scratch& scratch) : scratch_(scratch) {
    if (const int lane = lane_index(); lane < kTaps) {
      scratch.y_taps[lane] = tap(taps, taps.y[0], lane);
      scratch.x_taps[lane] = tap(taps, taps.x[0], lane);
    }
  }

  /// Takes the step's high-rate row m. Call it for each in turn.
  __device__ void run(const Two& high, int m, Buffer& buffer) {
    for (int i = 0; i < kTapsPerPhase; ++i) sums_[i].add(scratch_.y_taps[(kRunIn - i) * kDown + m % kDown], high);
    if ((m + 1) % kDown != 0) return;
    const int row = m / kDown;
    scratch_.rows[row % 8][lane_index()] = {sums_[0].left, sums_[0].right};
    for (int i = 0; i < kRunIn; ++i) sums_[i] = sums_[i + 1];
    sums_[kRunIn] = {};
    if (row % 8 == 7) along_x(buffer, row - 7);
  }

 private:
  /// Four lanes share each row.
  __device__ void along_x(Buffer& buffer, int first_row) const {
    constexpr int kRun = (kWidth + 3) / 4;
    const int row = lane_index() / 4;
    const int first = lane_index() % 4 * kRun;
    __syncwarp();
    Pack<float, 2> pairs[((kRun - 1) * kDown + kTaps) / 2];
    for (int i = 0; i < static_cast<int>(std::extent_v<decltype(pairs)>); ++i) {
      pairs[i] = scratch_.rows[row][first * kDown / 2 + i];
    }
    __syncwarp();
    float sums[kRun] = {};
#pragma unroll
    for (int t = 0; t < kTaps; ++t) {
      for (int i = 0; i < kRun; ++i) sums[i] += scratch_.x_taps[t] * pairs[(i * kDown + t) / 2].values[t % 2];
    }
    for (int i = 0; i < kRun; ++i) buffer.at[first_row + row][first + i] = sums[i];
  }

  Scratch& scratch_;
  Two sums_[kTapsPerPhase] = {};  ///< the output rows that are begun, oldest first
};

template <typename Chain_>
class FloatFilter {
 public:
  using Chain = Chain_;
  using Up = FloatUpsampler<Chain::kUp, Chain::kInRows>;
  using GateUp = FloatUpsampler<Chain::kGated ? Chain::kGateUp : 2, 8>;
  using Down = FloatDownsampler<Chain::kDown, Chain::kOutRows>;
  static constexpr int kLeadRows = kWindow - 1;
  static constexpr int kBlocksPerSm = Chain::kGated ? 1 : 2;
  struct Scratch {
    typename Up::Phases up;
    typename GateUp::Phases gate_up;
    typename Down::Scratch down;
  };

  __device__ FloatFilter(const Params& p, const Origin& input, const Origin& gate, Scratch& scratch)
      : up_(p.input, input, scratch.up),
        gate_up_(p.gate, gate, scratch.gate_up),
        down_(p.down, scratch.down),
        slope_(p.slope),
        clamp_(p.clamp) {}

  /// Takes the last kLeadRows rows of the buffers, which come before the first step's.
  template <typename Plane>
  __device__ void lead_in(const Plane& plane) {
#pragma unroll
    for (int i = kLeadRows; i > 0; --i) {
      up_.advance(plane.input, Chain::kInRows - i);
      if constexpr (Chain::kGated) gate_up_.advance(plane.gate, 8 - i);
    }
  }

  template <typename Plane>
  __device__ void step(Plane& plane) {
#pragma unroll
    for (int m = 0; m < Chain::kHighRows; ++m) {
      const Two high = up_.run(plane.input, m);
      if constexpr (Chain::kGated) {
        const Two gate = gate_up_.run(plane.gate, m);
        down_.run({gated(high.left, gate.left), gated(high.right, gate.right)}, m, plane.output);
      } else {
        down_.run({activated(high.left), activated(high.right)}, m, plane.output);
      }
    }
  }

 private:
  __device__ float activated(float t) const { return clamp_to(t > 0 ? t : slope_ * t, clamp_); }

  __device__ float gated(float t, float gate) const {
    const float slope = gate > 0 ? 1 : slope_;
    return fabsf(gate * slope) > clamp_ ? 0 : t * slope;
  }

  Up up_;
  GateUp gate_up_;
  Down down_;
  float slope_, clamp_;
};

}  // namespace gan::ops::cuda::walk
