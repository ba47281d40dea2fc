// A warp's filter in float32. A lane owns two of 64 high-rate columns, and takes them down one row at a time.
#pragma once

#include "ops/cuda/filtered_lrelu/strided/separable_passes.cuh"
#include "ops/cuda/filtered_lrelu/strided/whole_passes.cuh"

namespace gan::ops::cuda::strided {

template <typename Factors, bool kWholeUp, bool kWholeDown>
class FloatFilter {
 public:
  using Chain = Factors;
  using Up =
      std::conditional_t<kWholeUp, WholeUpsampler<Chain::kInRows>, SeparableUpsampler<Chain::kUp, Chain::kInRows>>;
  using GateUp = SeparableUpsampler<Chain::kGated ? Chain::kGateUp : 2, 8>;
  using Down = std::conditional_t<kWholeDown, WholeDownsampler<Chain::kOutRows>,
                                  SeparableDownsampler<Chain::kDown, Chain::kOutRows>>;
  static constexpr int kLeadRows = kWindow - 1;
  static constexpr int kBlocksPerSm = Chain::kGated || kWholeDown ? 1 : 2;  // gated or 2-D would spill at 2
  struct Scratch {
    typename Up::Scratch up;
    typename GateUp::Scratch gate_up;
    typename Down::Scratch down;
  };

  __device__ FloatFilter(const Params& p, const Origin& input, const Origin& gate, Scratch& scratch)
      : up_(p, p.input, input, scratch.up),
        gate_up_(p, p.gate, gate, scratch.gate_up),
        down_(p, scratch.down),
        slope_(p.slope),
        clamp_(p.clamp) {}

  /// Takes the last kLeadRows rows of the buffers, which come before the first step's.
  template <typename Plane>
  __device__ void lead_in(const Plane& plane) {
    up_.lead_in(plane.input);
    if constexpr (Chain::kGated) gate_up_.lead_in(plane.gate);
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

}  // namespace gan::ops::cuda::strided
