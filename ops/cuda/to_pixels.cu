// Computes  a 1x1 convolution to at most four colours, scale, bias, clamp and quantisation, in float32.
// Tiling    On a dense channels-last map, 4 to 32 lanes share a pixel: each reads 16 bytes of it and keeps their
// weights
//           in registers, and shuffles leave one colour in each of the first four. Otherwise a thread makes a pixel.
// Traffic   One read of x, and a byte for each colour. Memory-bound.
#include "ops/cuda/common.cuh"
#include "ops/cuda/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::ToPixelsProblem;

constexpr int kMostColours = 4;
constexpr int kPixelsInFlight = 4;
constexpr int kPixelsPerThread = 16;  // to pay for reading the weights

/// Turns the sums of one colour of one sample into bytes.
class Quantiser {
 public:
  __device__ Quantiser(const ToPixelsProblem& p, int64_t n, int colour)
      : p_(p),
        n_(n),
        bytes_(p.bytes + n * p.x.h * p.x.w * p.colours + colour),
        scale_(p.scale[n * p.scale_stride + colour]),
        bias_(p.bias[colour]) {}

  __device__ void write(int64_t pixel, float sum) const {
    const float v = sum * scale_ + bias_;
    if (!isfinite(v)) p_.spoiled[n_] = true;
    const float level = 127.5F * p_.output_scale * fminf(fmaxf(v, -p_.clamp), p_.clamp) + 128;
    bytes_[pixel * p_.colours] = static_cast<uint8_t>(fminf(fmaxf(level, 0), 255));
  }

 private:
  const ToPixelsProblem& p_;
  int64_t n_;
  uint8_t* bytes_;
  float scale_, bias_;
};

template <typename T>
__global__ void __launch_bounds__(kBlockThreads) plain_kernel(const __grid_constant__ ToPixelsProblem p) {
  const int64_t pixels = p.x.h * p.x.w;
  for (int64_t i = grid_thread(); i < p.x.n * pixels; i += grid_threads()) {
    const int64_t n = i / pixels;
    const int64_t pixel = i % pixels;
    const T* const x = &element<const T>(p.x, n, 0, pixel / p.x.w, pixel % p.x.w);
    for (int colour = 0; colour < p.colours; ++colour) {
      float sum = 0;
      for (int64_t c = 0; c < p.channels; ++c) {
        sum += p.weight[colour * p.channels + c] * static_cast<float>(x[c * p.x.stride_c]);
      }
      Quantiser(p, n, colour).write(pixel, sum);
    }
  }
}

/// sums[k] is this lane's part of colour k ^ (lane % 4). Gives all of colour lane % 4, over `lanes` lanes.
__device__ float total_of_own_colour(const float (&sums)[kMostColours], int lanes) {
  const float own = sums[0] + __shfl_xor_sync(kAllLanes, sums[1], 1);
  const float other = sums[2] + __shfl_xor_sync(kAllLanes, sums[3], 1);
  float total = own + __shfl_xor_sync(kAllLanes, other, 2);
  for (int distance = 4; distance < lanes; distance *= 2) total += __shfl_xor_sync(kAllLanes, total, distance);
  return total;
}

template <typename T>
__global__ void __launch_bounds__(kBlockThreads) packed_kernel(const __grid_constant__ ToPixelsProblem p, int lanes) {
  constexpr int kCount = kPer16Bytes<T>;
  const int lane = static_cast<int>(threadIdx.x) % lanes;
  const bool reads = lane * kCount < p.channels;
  float weights[kMostColours][kCount];
  for (int k = 0; k < kMostColours; ++k) {
    const int colour = k ^ (lane % kMostColours);
    for (int j = 0; j < kCount; ++j) {
      weights[k][j] = reads && colour < p.colours ? p.weight[colour * p.channels + lane * kCount + j] : 0;
    }
  }

  const int64_t n = blockIdx.y;
  const int64_t pixels = p.x.h * p.x.w;
  const int step = kBlockThreads / lanes;
  const T* const x = static_cast<const T*>(p.x.data) + n * pixels * p.x.c + lane * kCount;
  const Quantiser quantiser(p, n, min(lane, p.colours - 1));
  int64_t first = int64_t{blockIdx.x} * kPixelsPerThread * step + threadIdx.x / lanes;
  for (int done = 0; done < kPixelsPerThread; done += kPixelsInFlight, first += kPixelsInFlight * step) {
    Pack<T, kCount> packs[kPixelsInFlight] = {};
    for (int i = 0; i < kPixelsInFlight; ++i) {
      const int64_t pixel = first + i * step;
      if (reads && pixel < pixels) packs[i] = *reinterpret_cast<const Pack<T, kCount>*>(x + pixel * p.x.c);
    }
#pragma unroll
    for (int i = 0; i < kPixelsInFlight; ++i) {
      float sums[kMostColours] = {};
      for (int j = 0; j < kCount; ++j) {
        for (int k = 0; k < kMostColours; ++k) sums[k] += weights[k][j] * static_cast<float>(packs[i].values[j]);
      }
      const float total = total_of_own_colour(sums, lanes);
      if (lane < p.colours && first + i * step < pixels) quantiser.write(first + i * step, total);
    }
  }
}

}  // namespace

cudaError_t to_pixels(const ToPixelsProblem& problem, cudaStream_t stream) {
  const Map& x = problem.x;
  return with_scalar(problem.scalar, [&](auto type) {
    using T = decltype(type);
    constexpr int kCount = kPer16Bytes<T>;
    if (is_dense_channels_last(x) && aligned16(x.data) && x.c % kCount == 0 && problem.channels % kCount == 0 &&
        problem.channels <= 32 * kCount && x.n <= kLargestGridSide) {
      int lanes = kMostColours;
      while (lanes * kCount < problem.channels) lanes *= 2;
      const dim3 grid(grid_for_threads(ceil_div(x.h * x.w * lanes, kPixelsPerThread)), x.n);
      packed_kernel<T><<<grid, kBlockThreads, 0, stream>>>(problem, lanes);
    } else {
      plain_kernel<T><<<grid_for_threads(x.n * x.h * x.w), kBlockThreads, 0, stream>>>(problem);
    }
    return cudaGetLastError();
  });
}

}  // namespace gan::ops::cuda
