// The Output of kernel.cuh for StyleGAN2's plain convolution.
#pragma once

#include "ops/cuda/common/colours.cuh"
#include "ops/cuda/conv2d/activator.cuh"

namespace gan::ops::cuda::conv2d {

/// The plain convolution's activation and ToRGB. A block has all the channels, so a product across them gives a colour.
template <typename Shape>
class ColouredRows : public Ordinary<Shape> {
 public:
  using Params = StyledParams<detail::StyledRgbProblem>;
  static constexpr int kGroups = Shape::kOutGroups;
  static constexpr int kBlocksPerSm = kGroups == 1 ? 2 : 1;
  static constexpr bool kWithoutWgmma = true;

  __device__ ColouredRows(const Params& p, const Strip& strip)
      : p_(p),
        pixels_left_(strip.pixels_left),
        colours_left_(colour() < p.pass.colours ? strip.pixels_left : 0),
        pixel_(strip.y0 * p.out_w + strip.x),
        end_(strip.y1 * p.out_w),
        noise_(p.pass.styled.noise.data, strip.n * p.pass.styled.noise.stride),
        base_(p.pass.base, plane_of(strip.n)),
        image_(p.pass.image + plane_of(strip.n)),
        map_(p.y + int64_t{strip.n} * p.out_h * p.out_w * p.out_channels + strip.channel) {
    const detail::StyledRgbProblem& rgb = p.pass;
    const auto weight_of = [&](int colour, int c) {
      return colour < rgb.colours ? rgb.weight[colour * kGroups * kGroupChannels + c] * entry(rgb.style, strip.n, c, 1)
                                  : 0;
    };
    for (int group = 0; group < kGroups; ++group) {
      const int channel = strip.channel + group * kGroupChannels;
      activators_[group].read(rgb.styled, strip.n, channel);
      for (int j = 0; j < 4; ++j) weights_[group][j] = colour_weights(channel + 2 * j, weight_of);
    }
    if (colour() < rgb.colours) {
      scale_ = entry(rgb.scale, strip.n, colour(), 1);
      bias_ = rgb.bias[colour()];
    }
    fetch();
  }

  __device__ void take(const Sums (&sums)[kGroups], bool complete) {
    if (!complete) return;
    float colours[2][2] = {};
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      Tile v[2][4];
      for (int half = 0; half < 2; ++half) epilogue(sums[group], group, half, v[half]);
      for (int j = 0; j < 4; j += 2) {
        mma16({{v[0][j], v[1][j]}, {v[0][j + 1], v[1][j + 1]}}, weights_[group][j], weights_[group][j + 1], colours);
      }
    }
    for (int half = 0; half < 2; ++half) {
      const float value = bases_[half] + clamp_to(fmaf(colour_of(colours[half]), scale_, bias_), p_.pass.clamp);
      if (8 * half < colours_left_) image_[pixel_ + 8 * half] = value;
    }
    pixel_ += p_.out_w;
    fetch();
  }

 private:
  __device__ static int colour() { return lane_index() % 4; }
  __device__ int64_t plane_of(int n) const { return int64_t{n * p_.pass.colours + colour()} * p_.out_h * p_.out_w; }

  __device__ void fetch() {
    for (int half = 0; half < 2; ++half) {
      noise_.fetch(pixel_ + 8 * half, pixel_ < end_ && 8 * half < pixels_left_, noises_[half]);
      base_.fetch(pixel_ + 8 * half, pixel_ < end_ && 8 * half < colours_left_, bases_[half]);
    }
  }

  __device__ void epilogue(const Sums& sums, int group, int half, Tile (&v)[4]) const {
    float values[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) values[i] = sums[sum_at(half, i)];
    activators_[group].apply(p_.pass.styled, noises_[half], values);
    for (int j = 0; j < 4; ++j) v[j] = bits(__floats2half2_rn(values[2 * j], values[2 * j + 1]));
    if (p_.y == nullptr || 8 * half >= pixels_left_) return;
    activators_[group].store_styled(values, map_ + ((pixel_ + 8 * half) * kGroups + group) * kGroupChannels);
  }

  const Params& p_;
  int pixels_left_, colours_left_;
  int pixel_, end_;  ///< indices in a sample: of this lane's first pixel in the current row, and past the strip's rows
  Ahead noise_, base_;
  float* image_;
  __half* map_;
  Activator activators_[kGroups];
  Tile weights_[kGroups][4] = {};
  float scale_ = 0, bias_ = 0, noises_[2] = {}, bases_[2] = {};
};

}  // namespace gan::ops::cuda::conv2d
