// The Output of kernel.cuh for StyleGAN2's transposed convolution.
#pragma once

#include "ops/cuda/conv2d/activator.cuh"

namespace gan::ops::cuda::conv2d {

/// The transposed convolution, the blur and the activation. Along x the blur is folded into the weights, which leaves
/// a convolution of three taps for the even columns and another for the odd ones: the kernel takes them for twice the
/// channels. Along y, input row i gives rows 2i and 2i + 1 of the unblurred map, and they are blurred in registers.
template <typename Shape>
class DoubledRows {
 public:
  using Params = StyledParams<detail::BlurStyledProblem>;
  static_assert(Shape::kOutGroups == 1 && detail::kBlurTaps == 4);
  static constexpr int kBlocksPerSm = 1;
  static constexpr bool kWithoutWgmma = true;

  /// Blurred column 2j + odd reads unblurred columns from 2j + odd - 1 on, and input j + column - 1 starts at twice
  /// that.
  __device__ static void stage(const Params& p, uint32_t to, int channel, int row, int column, int input) {
    const int channels = p.out_channels / 2;
    const __half* const from = p.weight + (channel % channels * 3 + row) * 3 * Shape::kInChannels + input;
    float folded[8] = {};
#pragma unroll
    for (int tap = 0; tap < 3; ++tap) {
      const int blur_tap = tap + 2 * column - 1 - channel / channels;
      const float factor = within(blur_tap, detail::kBlurTaps) ? p.pass.taps[blur_tap] : 0;
      const auto weights = same_bits<Pack<__half, 8>>(load_words<8>(from + tap * Shape::kInChannels));
      for (int i = 0; i < 8; ++i) folded[i] += factor * __half2float(weights.values[i]);
    }
    store_pack(folded, static_cast<__half*>(__cvta_shared_to_generic(to)));
  }

  /// The kernel's last row begins unblurred row 2i + 2.
  __device__ static void advance(Sums& sums) {
#pragma unroll
    for (int i = 0; i < 3 * kRowSums; ++i) sums[i] = i < kRowSums ? sums[i + 2 * kRowSums] : 0;
  }

  __device__ DoubledRows(const Params& p, const Strip& strip)
      : p_(p),
        pixels_left_(strip.pixels_left),
        pixel_(2 * strip.y0 * width() + 2 * strip.x + strip.channel / channels()),
        end_(2 * strip.y1 * width()),
        noise_(p.pass.styled.noise.data, strip.n * p.pass.styled.noise.stride) {
    const int channel = strip.channel % channels();
    to_ = p.y + (int64_t{strip.n} * 2 * p.out_h * width() + pixel_) * channels() + channel;
    activator_.read(p.pass.styled, strip.n, channel);
    fetch();
  }

  __device__ void take(const Sums (&sums)[1], bool complete) {
    const float (&taps)[detail::kBlurTaps] = p_.pass.taps;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      float rows[2][8];
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        const float even = sums[0][sum_at(half, i)];
        const float odd = sums[0][kRowSums + sum_at(half, i)];
        float (&begun)[3] = begun_[half][i];
        rows[0][i] = fmaf(taps[3], even, begun[0]);
        rows[1][i] = fmaf(taps[3], odd, fmaf(taps[2], even, begun[1]));
        begun[0] = fmaf(taps[2], odd, fmaf(taps[1], even, taps[0] * begun[2]));
        begun[1] = fmaf(taps[1], odd, taps[0] * even);
        begun[2] = odd;
      }
      if (!complete || 8 * half >= pixels_left_) continue;
      for (int row = 0; row < 2; ++row) {
        activator_.apply(p_.pass.styled, noises_[half][row], rows[row]);
        activator_.store_styled(rows[row], to_ + (row * width() + 16 * half) * channels());
      }
    }
    if (!complete) return;
    pixel_ += 2 * width();
    to_ += 2 * width() * channels();
    fetch();
  }

 private:
  __device__ int width() const { return 2 * p_.out_w; }
  __device__ int channels() const { return p_.out_channels / 2; }

  __device__ void fetch() {
    for (int half = 0; half < 2; ++half) {
      for (int row = 0; row < 2; ++row) {
        noise_.fetch(pixel_ + row * width() + 16 * half, pixel_ < end_ && 8 * half < pixels_left_, noises_[half][row]);
      }
    }
  }

  const Params& p_;
  int pixels_left_;
  int pixel_,
      end_;  ///< indices in a sample of y: of this lane's first pixel in the current row, and past the strip's rows
  Ahead noise_;
  __half* to_;
  Activator activator_;
  float noises_[2][2] = {};
  /// For each of this lane's values: the blur's sums of the two rows under way, and the last unblurred row.
  float begun_[2][8][3] = {};
};

}  // namespace gan::ops::cuda::conv2d
