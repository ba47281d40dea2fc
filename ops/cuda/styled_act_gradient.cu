// Computes  the gradients of styled_act in float32: of x and the noise, and the sums behind those of its scales. The
//           activation is made again from x.
// Tiling    That of common/pixel_walk.cuh. A power of two of lanes lies across a pixel, so that shuffles can add up the
//           noise's gradient.
// Traffic   One read of x and of the map's gradient, and one write. Memory-bound.
#include "ops/cuda/common/pixel_walk.cuh"
#include "ops/cuda/common/styled.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::kDemodulationSum;
using detail::kFirstColourSum;
using detail::kStyleSum;
using detail::StyledGradientProblem;

/// One thread's channels. kColours is at least 1, and the colours past the problem's are zero.
template <typename T, int kColours>
class StyledGradient {
 public:
  static constexpr int kVec = kPer16Bytes<T>;

  /// What a thread reads of one pixel.
  struct Pixel {
    uint4 x, map_gradient;
    float noise, colours[kColours];
  };

  __device__ StyledGradient(const StyledGradientProblem& p, int lanes)
      : p_(p), s_(p.styled), lanes_(lanes), pixels_(s_.x.h * s_.x.w), walk_(lanes, pixels_) {
    const int64_t n = walk_.sample();
    if (walk_.channel() >= s_.x.c) return;
    for (int i = 0; i < kVec; ++i) {
      const int c = walk_.channel() + i;
      scales_[i] = s_.gain * entry(s_.demodulation, n, c, 1);
      biases_[i] = s_.gain * s_.bias[c];
      styles_[i] = entry(s_.style, n, c, 0);
      for (int o = 0; o < kColours; ++o) {
        weights_[o][i] = o < p.colours ? p.rgb_weights[(n * p.colours + o) * s_.x.c + c] : 0;
      }
    }
  }

  __device__ void run() {
    Pixel pixel = load(walk_.own(walk_.first()));
    for (int64_t start = walk_.first(); start < pixels_; start += walk_.step()) {
      const Pixel next = load(walk_.own(start + walk_.step()));
      differentiate(pixel, walk_.own(start));
      pixel = next;
    }
    const int count = kFirstColourSum + p_.colours;
#pragma unroll
    for (int which = 0; which < kFirstColourSum + kColours; ++which) {
      if (which < count) walk_.write(sums_[which], p_.sums, which, count, static_cast<int>(s_.x.c));
    }
  }

 private:
  __device__ Pixel load(int64_t index) const {
    Pixel pixel{walk_.load(s_.x.data, s_.x.c, index), walk_.load(p_.map_gradient, s_.x.c, index), 0, {}};
    if (index >= pixels_) return pixel;
    pixel.noise = entry(s_.noise, walk_.sample(), static_cast<int>(index), 0);
    for (int o = 0; o < kColours; ++o) {
      if (o < p_.colours) pixel.colours[o] = p_.image_gradient[(walk_.sample() * p_.colours + o) * pixels_ + index];
    }
    return pixel;
  }

  __device__ void differentiate(const Pixel& pixel, int64_t index) {
    float x_gradients[kVec], noise_gradient = 0;
#pragma unroll
    for (int i = 0; i < kVec; ++i) {
      const float x = unpacked<T>(pixel.x, i), map_gradient = unpacked<T>(pixel.map_gradient, i);
      const float sum = fmaf(x, scales_[i], fmaf(s_.gain, pixel.noise, biases_[i]));
      const float slope = sum > 0 ? 1 : s_.slope;
      const float v = clamp_to(sum * slope, s_.clamp);
      float v_gradient = map_gradient * styles_[i];
      for (int o = 0; o < kColours; ++o) {
        v_gradient += pixel.colours[o] * weights_[o][i];
        sums_[kFirstColourSum + o][i] += pixel.colours[o] * v;
      }
      const float sum_gradient = fabsf(sum * slope) > s_.clamp ? 0 : v_gradient * slope;
      sums_[kStyleSum][i] += map_gradient * v;
      sums_[kDemodulationSum][i] += s_.gain * sum_gradient * x;
      noise_gradient += sum_gradient;
      x_gradients[i] = sum_gradient * scales_[i];
    }
    walk_.store(x_gradients, s_.y, index);
    if (p_.noise_gradient == nullptr) return;

    for (int distance = min(lanes_, 32) / 2; distance > 0; distance /= 2) {
      noise_gradient += __shfl_xor_sync(kAllLanes, noise_gradient, distance);
    }
    const int pack = walk_.channel() / kVec;
    if (pack % 32 == 0 && pack / 32 < p_.noise_parts && index < pixels_) {
      p_.noise_gradient[(walk_.sample() * p_.noise_parts + pack / 32) * pixels_ + index] = s_.gain * noise_gradient;
    }
  }

  const StyledGradientProblem& p_;
  const StyledProblem& s_;
  int lanes_;
  int64_t pixels_;
  PixelWalk<T> walk_;
  float scales_[kVec] = {}, biases_[kVec] = {}, styles_[kVec] = {}, weights_[kColours][kVec] = {};
  float sums_[kFirstColourSum + kColours][kVec] = {};
};

template <typename T, int kColours>
__global__ void __launch_bounds__(kBlockThreads)
    styled_gradient_kernel(const __grid_constant__ StyledGradientProblem p, int lanes) {
  StyledGradient<T, kColours>(p, lanes).run();
}

template <typename T>
cudaError_t launch(const StyledGradientProblem& p, cudaStream_t stream) {
  int lanes = 1;
  while (int64_t{lanes} * kPer16Bytes<T> < p.styled.x.c) lanes *= 2;
  const auto kernel = p.colours > 1 ? styled_gradient_kernel<T, 4> : styled_gradient_kernel<T, 1>;
  kernel<<<dim3(p.sums.parts, p.styled.x.n), kBlockThreads, 0, stream>>>(p, lanes);
  return cudaGetLastError();
}

}  // namespace

cudaError_t styled_act_gradient(const StyledGradientProblem& problem, cudaStream_t stream) {
  return problem.styled.scalar == Scalar::kHalf ? launch<__half>(problem, stream) : launch<float>(problem, stream);
}

}  // namespace gan::ops::cuda
