// Computes  a warp, a linear resize of bytes, one axis of a blur or of a Lanczos resize, and a frame's YUV planes. The
//           first two round positions step by step as on the host, so that bytes come out the same.
// Tiling    A thread for each pixel, or for YUV each sample of chroma.
// Traffic   One write, and reads that the caches mostly serve. Each kernel saves up to some hundred launches.
#include "imaging/cuda/kernels.h"

namespace gan::imaging::cuda {
namespace {

constexpr int kBlockThreads = 256;

template <typename T>
__device__ T sample_at(const View& view, int64_t y, int64_t x, int64_t channel) {
  return static_cast<const T*>(view.data)[y * view.row_stride + x * view.column_stride + channel * view.channel_stride];
}

/// The output pixel that this thread computes. There are fewer than 2^32 pixels.
struct Place {
  __device__ explicit Place(const Result& result)
      : pixel(int64_t{blockIdx.x} * kBlockThreads + threadIdx.x),
        y(static_cast<unsigned>(pixel) / static_cast<unsigned>(result.width)),
        x(pixel - y * result.width),
        inside(pixel < result.height * result.width) {}

  int64_t pixel, y, x;
  bool inside;
};

__device__ int64_t in_32nds(double per_column, int64_t x, double per_row, int64_t y, double offset) {
  const int64_t of_column = __double2ll_rn(1024 * __dmul_rn(per_column, static_cast<double>(x)));
  const int64_t of_row = __double2ll_rn(1024 * __dadd_rn(__dmul_rn(per_row, static_cast<double>(y)), offset));
  return (of_column + of_row + 16) >> 5;
}

template <typename T>
__global__ void warp_kernel(const __grid_constant__ WarpProblem p) {
  const Place place(p.result);
  if (!place.inside) return;
  const int64_t x = in_32nds(p.cosine, p.left + place.x, -p.sine, p.top + place.y, p.shift_x);
  const int64_t y = in_32nds(p.sine, p.left + place.x, p.cosine, p.top + place.y, p.shift_y);
  const auto between = [](float a, float b, int64_t position) {
    return a + (b - a) * static_cast<float>(position & 31) / 32;
  };
  for (int channel = 0; channel < p.source.channels; ++channel) {
    const auto tap = [&](int64_t row, int64_t column) -> float {
      const bool inside = row >= 0 && row < p.source.height && column >= 0 && column < p.source.width;
      return inside ? sample_at<T>(p.source, row, column, channel) : p.border[channel];
    };
    const auto line = [&](int64_t row) { return between(tap(row, x >> 5), tap(row, (x >> 5) + 1), x); };
    const float value = between(line(y >> 5), line((y >> 5) + 1), y);
    static_cast<T*>(p.result.data)[place.pixel * p.source.channels + channel] =
        static_cast<T>(std::is_same_v<T, float> ? value : floorf(value + 0.5F));
  }
}

/// The two taps of linear interpolation for one output, with fixed-point weights that sum to 2048.
struct TwoTaps {
  __device__ TwoTaps(int64_t index, double step, int64_t size) {
    const auto position = static_cast<float>(__dadd_rn(__dmul_rn(static_cast<double>(index) + 0.5, step), -0.5));
    const double before = floorf(position);
    for (int side = 0; side < 2; ++side) {
      indices[side] = min(max(static_cast<int64_t>(before) + side, int64_t{0}), size - 1);
      weights[side] =
          __float2int_rn(2048 * static_cast<float>(side == 0 ? 1 - (position - before) : position - before));
    }
  }

  int64_t indices[2] = {};
  int weights[2] = {};
};

__global__ void resize_bytes_kernel(const ResizeBytesProblem p) {
  const Place place(p.result);
  if (!place.inside) return;
  const TwoTaps across(place.x, p.step_x, p.source.width);
  const TwoTaps down(place.y, p.step_y, p.source.height);
  for (int channel = 0; channel < p.source.channels; ++channel) {
    const auto row_term = [&](int side) {
      const auto term = [&](int i) {
        return across.weights[i] * sample_at<uint8_t>(p.source, down.indices[side], across.indices[i], channel);
      };
      return down.weights[side] * ((term(0) + term(1)) >> 4) >> 16;
    };
    static_cast<uint8_t*>(p.result.data)[place.pixel * p.source.channels + channel] =
        (row_term(0) + row_term(1) + 2) >> 2;
  }
}

__global__ void blur_kernel(const BlurProblem p) {
  const Place place(p.result);
  if (!place.inside) return;
  const auto size = static_cast<int>(p.down ? p.source.height : p.source.width);
  const auto first = static_cast<int>(p.down ? place.y : place.x) - p.radius;
  const int period = max(2 * size - 2, 1);
  for (int channel = 0; channel < p.source.channels; ++channel) {
    int phase = (first % period + period) % period;
    float sum = 0;
    for (int i = 0; i <= 2 * p.radius; ++i) {
      const int index = min(phase, period - phase);
      sum += p.weights[i] * sample_at<float>(p.source, p.down ? index : place.y, p.down ? place.x : index, channel);
      phase = phase + 1 < period ? phase + 1 : 0;
    }
    static_cast<float*>(p.result.data)[place.pixel * p.source.channels + channel] = sum;
  }
}

__device__ float sinc(float x) { return x == 0 ? 1 : sinpif(x) / (3.14159265F * x); }

__global__ void resize_axis_kernel(const ResizeAxisProblem p) {
  constexpr float kLobes = 3;
  const Place place(p.result);
  if (!place.inside) return;
  const bool down = p.source.height != p.result.height;
  const int64_t inputs = down ? p.source.height : p.source.width;
  const double step = static_cast<double>(inputs) / static_cast<double>(down ? p.result.height : p.result.width);
  const double centre = (static_cast<double>(down ? place.y : place.x) + 0.5) * step - 0.5;
  const auto stretch = static_cast<float>(fmax(step, 1.0));
  const int64_t first = max(__double2ll_ru(centre - kLobes * stretch), 0LL);
  const auto offset = static_cast<float>(static_cast<double>(first) - centre);
  float sums[kMostChannels] = {}, total = 0;
  for (int64_t j = first; j < inputs; ++j) {
    const float distance = (offset + static_cast<float>(j - first)) / stretch;
    if (distance >= kLobes) break;
    const float weight = sinc(distance) * sinc(distance / kLobes);
    total += weight;
    for (int channel = 0; channel < kMostChannels && channel < p.source.channels; ++channel) {
      sums[channel] += weight * sample_at<uint8_t>(p.source, down ? j : place.y, down ? place.x : j, channel);
    }
  }
  for (int channel = 0; channel < kMostChannels && channel < p.source.channels; ++channel) {
    static_cast<uint8_t*>(p.result.data)[place.pixel * p.source.channels + channel] =
        static_cast<uint8_t>(fminf(fmaxf(sums[channel] / total + 0.5F, 0), 255));
  }
}

template <typename T>
__global__ void yuv_kernel(const YuvProblem p) {
  const Place place(p.result);
  if (!place.inside) return;
  T* const planes = static_cast<T*>(p.result.data);
  const auto quantised = [step = static_cast<float>(1 << (p.depth - 8))](float value, float range, float zero) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): a sample is never negative.
    return static_cast<T>((value * range / 255 + zero) * step + 0.5F);
  };
  float to_blue = 0, to_red = 0;
  for (int64_t y = p.rows * place.y; y < p.rows * (place.y + 1); ++y) {
    for (int tap = -1; tap <= 1; ++tap) {
      const int64_t x = 2 * place.x + tap;
      const auto colour = [&](int channel) -> float {
        return sample_at<uint8_t>(p.source, min(y, p.source.height - 1), min(max(x, int64_t{0}), p.source.width - 1),
                                  channel);
      };
      const float luma = p.red * colour(0) + (1 - p.red - p.blue) * colour(1) + p.blue * colour(2);
      if (tap >= 0 && x < p.width && y < p.height) planes[y * p.width + x] = quantised(luma, 219, 16);
      const float weight = (tap == 0 ? 0.5F : 0.25F) / static_cast<float>(p.rows);
      to_blue += weight * (colour(2) - luma);
      to_red += weight * (colour(0) - luma);
    }
  }
  T* const chroma = planes + p.height * p.width + place.pixel;
  chroma[0] = quantised(to_blue, 112 / (1 - p.blue), 128);
  chroma[p.result.height * p.result.width] = quantised(to_red, 112 / (1 - p.red), 128);
}

template <typename Problem>
cudaError_t launch(void (*kernel)(Problem), const Problem& problem, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>((problem.result.height * problem.result.width - 1) / kBlockThreads + 1);
  kernel<<<blocks, kBlockThreads, 0, stream>>>(problem);
  return cudaGetLastError();
}

}  // namespace

cudaError_t warp(const WarpProblem& problem, cudaStream_t stream) {
  const Sample sample = problem.source.sample;
  return launch(sample == Sample::kByte     ? warp_kernel<uint8_t>
                : sample == Sample::kUInt16 ? warp_kernel<uint16_t>
                                            : warp_kernel<float>,
                problem, stream);
}

cudaError_t resize_bytes(const ResizeBytesProblem& problem, cudaStream_t stream) {
  return launch(resize_bytes_kernel, problem, stream);
}

cudaError_t blur(const BlurProblem& problem, cudaStream_t stream) { return launch(blur_kernel, problem, stream); }

cudaError_t resize_axis(const ResizeAxisProblem& problem, cudaStream_t stream) {
  return launch(resize_axis_kernel, problem, stream);
}

cudaError_t to_yuv(const YuvProblem& problem, cudaStream_t stream) {
  return launch(problem.depth == 8 ? yuv_kernel<uint8_t> : yuv_kernel<int16_t>, problem, stream);
}

}  // namespace gan::imaging::cuda
