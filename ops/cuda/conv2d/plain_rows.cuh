// The Output of kernel.cuh that stores the sums as they are.
#pragma once

#include "ops/cuda/conv2d/strip_walk.cuh"

namespace gan::ops::cuda::conv2d {

template <typename Shape>
class PlainRows : public Ordinary<Shape> {
 public:
  using Params = ConvParams;
  static constexpr int kBlocksPerSm = Shape::kInChannels <= 64 && Shape::kOutGroups == 1 ? 2 : 1;
  static constexpr bool kWithoutWgmma = false;

  __device__ PlainRows(const Params& p, const Strip& strip)
      : p_(p),
        pixels_left_(strip.pixels_left),
        to_(p.y + ((int64_t{strip.n} * p.out_h + strip.y0) * p.out_w + strip.x) * p.out_channels + strip.channel) {}

  __device__ void take(const Sums (&sums)[Shape::kOutGroups], bool complete) {
    if (!complete) return;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
#pragma unroll
      for (int group = 0; group < Shape::kOutGroups; ++group) {
        const auto pair = [&](int i) {
          return bits(__floats2half2_rn(sums[group][sum_at(half, i)], sums[group][sum_at(half, i + 1)]));
        };
        auto* const to = reinterpret_cast<uint4*>(to_ + 8 * half * p_.out_channels + group * kGroupChannels);
        if (8 * half < pixels_left_) *to = {pair(0), pair(2), pair(4), pair(6)};
      }
    }
    to_ += p_.out_w * p_.out_channels;
  }

 private:
  const Params& p_;
  int pixels_left_;
  __half* to_;
};

}  // namespace gan::ops::cuda::conv2d
