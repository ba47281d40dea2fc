// Computes  a 1x1 convolution to at most four colours, scale, bias, clamp and quantisation, in float32.
// Tiling    A thread makes one pixel, reading 16 bytes of channels at a time where they are adjacent and aligned.
//           The weights are in shared memory, four colours to a channel.
// Traffic   One read of x, and a byte for each colour. Memory-bound.
#include "ops/cuda/common.cuh"
#include "ops/cuda/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::ToPixelsProblem;

constexpr int kMostColours = 4;
using Colours = Pack<float, kMostColours>;

template <typename T, int kCount>
__global__ void __launch_bounds__(kBlockThreads) to_pixels_kernel(const ToPixelsProblem p) {
  extern __shared__ Colours weights[];
  const int channels = static_cast<int>(p.channels);
  for (int i = static_cast<int>(threadIdx.x); i < channels * kMostColours; i += kBlockThreads) {
    const int c = i / kMostColours;
    const int colour = i % kMostColours;
    weights[c].values[colour] = colour < p.colours ? p.weight[colour * channels + c] : 0;
  }
  __syncthreads();

  for (int64_t pixel = grid_thread(); pixel < p.x.n * p.x.h * p.x.w; pixel += grid_threads()) {
    const int64_t row = pixel / p.x.w;
    const int64_t n = row / p.x.h;
    const T* const x = &element<const T>(p.x, n, 0, row - n * p.x.h, pixel - row * p.x.w);
    Colours sums{};
#pragma unroll 4
    for (int c = 0; c < channels; c += kCount) {
      const auto pack = *reinterpret_cast<const Pack<T, kCount>*>(x + c * p.x.stride_c);
      for (int j = 0; j < kCount; ++j) {
        const Colours weight = weights[c + j];
        for (int k = 0; k < kMostColours; ++k) sums.values[k] += weight.values[k] * static_cast<float>(pack.values[j]);
      }
    }
    for (int k = 0; k < kMostColours && k < p.colours; ++k) {
      const float v = sums.values[k] * p.scale[n * p.scale_stride + k] + p.bias[k];
      if (!isfinite(v)) p.spoiled[n] = true;
      const float level = 127.5F * p.output_scale * clamp_to(v, p.clamp) + 128;
      p.bytes[pixel * p.colours + k] = static_cast<uint8_t>(fminf(fmaxf(level, 0), 255));
    }
  }
}

}  // namespace

cudaError_t to_pixels(const ToPixelsProblem& problem, cudaStream_t stream) {
  constexpr int kPixelsPerThread = 4;  // to pay for staging the weights
  const Map& x = problem.x;
  return with_scalar(problem.scalar, [&](auto type) {
    using T = decltype(type);
    constexpr int kCount = kPer16Bytes<T>;
    const bool packed =
        is_dense_channels_last(x) && aligned16(x.data) && x.c % kCount == 0 && problem.channels % kCount == 0;
    return launch_with_shared(packed ? to_pixels_kernel<T, kCount> : to_pixels_kernel<T, 1>,
                              grid_for_threads(ceil_div(x.n * x.h * x.w, kPixelsPerThread)), kBlockThreads,
                              static_cast<int>(problem.channels * sizeof(Colours)), stream, problem);
  });
}

}  // namespace gan::ops::cuda
