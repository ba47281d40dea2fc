// Computes  y = x * scale[n, c], and the sum over the pixels of x * other, in float32. Either may be left out.
// Tiling    That of common/pixel_walk.cuh, with four pixels in flight for each thread.
// Traffic   One read of x and of `other`, and one write. Memory-bound.
#include "ops/cuda/common/pixel_walk.cuh"
#include "ops/cuda/common/styled.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

template <typename T>
__global__ void __launch_bounds__(kBlockThreads)
    scale_and_dot_kernel(const __grid_constant__ detail::ScaleAndDotProblem p, int lanes) {
  constexpr int kVec = kPer16Bytes<T>, kTurns = 4;
  const int64_t pixels = p.x.h * p.x.w;
  const PixelWalk<T> walk(lanes, pixels);
  const int live = p.channels - walk.channel();
  float scales[kVec], dots[kVec] = {};
  for (int i = 0; i < kVec; ++i) scales[i] = i < live ? entry(p.scale, walk.sample(), walk.channel() + i, 1) : 0;

  for (int64_t start = walk.first(); start < pixels; start += kTurns * walk.step()) {
    uint4 xs[kTurns], others[kTurns];
#pragma unroll
    for (int k = 0; k < kTurns; ++k) {
      const int64_t pixel = walk.own(start + k * walk.step());
      xs[k] = walk.load(p.x.data, p.x.c, pixel);
      others[k] = walk.load(p.other.data, p.other.c, pixel);
    }
#pragma unroll
    for (int k = 0; k < kTurns; ++k) {
      float values[kVec];
#pragma unroll
      for (int i = 0; i < kVec; ++i) {
        const float x = i < live ? unpacked<T>(xs[k], i) : 0;
        dots[i] += x * unpacked<T>(others[k], i);
        values[i] = x * scales[i];
      }
      walk.store(values, p.y, walk.own(start + k * walk.step()));
    }
  }
  if (p.dots.data != nullptr) walk.write(dots, p.dots, 0, 1, p.channels);
}

template <typename T>
cudaError_t launch(const detail::ScaleAndDotProblem& p, cudaStream_t stream) {
  const auto lanes = static_cast<int>(ceil_div(std::max<int64_t>(p.channels, p.y.c), kPer16Bytes<T>));
  scale_and_dot_kernel<T><<<dim3(p.dots.parts, p.x.n), kBlockThreads, 0, stream>>>(p, lanes);
  return cudaGetLastError();
}

}  // namespace

cudaError_t scale_and_dot(const detail::ScaleAndDotProblem& problem, cudaStream_t stream) {
  return problem.scalar == Scalar::kHalf ? launch<__half>(problem, stream) : launch<float>(problem, stream);
}

}  // namespace gan::ops::cuda
