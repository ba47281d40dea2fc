// Computes  StyleGAN3's input features, in float32: one launch where the decomposition makes about thirty.
// Tiling    A thread makes one row of one channel, so it works out its wave once and a warp's writes are adjacent.
// Traffic   One write of a small map.
#include "ops/cuda/common/elements.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::FourierFeaturesProblem;

/// amplitude * sin(2 pi (x * frequency_x + y * frequency_y + phase))
struct Wave {
  float frequency_x, frequency_y, phase, amplitude;
};

__device__ Wave wave_of(const FourierFeaturesProblem& p, int64_t n, int64_t channel) {
  const float* const pose = p.pose + 4 * n;
  const float norm = hypotf(pose[0], pose[1]);
  const float cosine = pose[0] / norm;
  const float sine = pose[1] / norm;

  // The row vector (freqs, 0) through the rotation, the translation and the caller's transform.
  const float* const freqs = p.freqs + 2 * channel;
  const float u = freqs[0] * cosine + freqs[1] * sine;
  const float v = freqs[1] * cosine - freqs[0] * sine;
  const float shift = -(u * pose[2] + v * pose[3]) / norm;
  const float* const transform = p.transform + 9 * n;
  const auto column = [&](int j) { return u * transform[j] + v * transform[3 + j] + shift * transform[6 + j]; };

  const float fade = (hypotf(column(0), column(1)) - p.bandwidth) / (p.sampling_rate / 2 - p.bandwidth);
  return {column(0), column(1), column(2) + p.phases[channel], __saturatef(1 - fade)};
}

template <typename T>
__global__ void __launch_bounds__(kBlockThreads) fourier_features_kernel(const FourierFeaturesProblem p) {
  const auto coordinate = [&](int64_t i) { return static_cast<float>(2 * i + 1 - p.y.w) / (2 * p.sampling_rate); };
  for (int64_t i = grid_thread(); i < p.y.n * p.y.h * p.y.c; i += grid_threads()) {
    const int64_t c = i % p.y.c;
    const int64_t y = i / p.y.c % p.y.h;
    const int64_t n = i / p.y.c / p.y.h;
    const Wave wave = c < p.channels ? wave_of(p, n, c) : Wave{};
    const float turns_at_centre = coordinate(y) * wave.frequency_y + wave.phase;
    for (int64_t x = 0; x < p.y.w; ++x) {
      element<T>(p.y, n, c, y, x) = wave.amplitude * sinpif(2 * (coordinate(x) * wave.frequency_x + turns_at_centre));
    }
  }
}

}  // namespace

cudaError_t fourier_features(const FourierFeaturesProblem& problem, cudaStream_t stream) {
  const Map& y = problem.y;
  return with_scalar(problem.scalar, [&](auto type) {
    fourier_features_kernel<decltype(type)><<<grid_for_threads(y.n * y.h * y.c), kBlockThreads, 0, stream>>>(problem);
    return cudaGetLastError();
  });
}

}  // namespace gan::ops::cuda
