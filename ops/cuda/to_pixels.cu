// Computes  a 1x1 convolution to at most four colours, scale, bias, clamp and quantisation, in float32.
// Tiling    On dense channels-last float16 of up to 128 channels, a warp multiplies 16 pixels at a time on the tensor
//           cores, straight from its 16-byte loads, and each lane is left with one colour of two pixels. On
//           channels-last float32 four lanes share a pixel, and on contiguous float32 a thread makes four. Otherwise a
//           thread makes one.
// Traffic   One read of x, and a byte for each colour. Memory-bound.
#include <array>

#include "ops/cuda/common/colours.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::ToPixelsProblem;

constexpr int kChunkChannels = 4 * kPer16Bytes<__half>;  // 16 bytes from each of four lanes
constexpr int kMostChunks = 4;
constexpr int kWarpPixels = 256;
constexpr int kMostColours = 4, kPixelsOfALane = 4;

/// Turns the sums of one colour of one sample into bytes.
class Quantiser {
 public:
  __device__ Quantiser(const ToPixelsProblem& p, int64_t n, int colour)
      : p_(p), n_(n), scale_(p.scale[n * p.scale_stride + colour]), bias_(p.bias[colour]) {}

  __device__ uint8_t operator()(float sum) const {
    const float v = sum * scale_ + bias_;
    if (!isfinite(v)) p_.spoiled[n_] = true;
    const float level = 127.5F * p_.output_scale * fminf(fmaxf(v, -p_.clamp), p_.clamp) + 128;
    return static_cast<uint8_t>(fminf(fmaxf(level, 0), 255));
  }

 private:
  const ToPixelsProblem& p_;
  int64_t n_;
  float scale_, bias_;
};

__device__ float weight_of(const ToPixelsProblem& p, int colour, int c) {
  return colour < p.colours && c < p.channels ? __ldg(p.weight + colour * p.channels + c) : 0;
}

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
      p.bytes[i * p.colours + colour] = Quantiser(p, n, colour)(sum);
    }
  }
}

/// Four lanes lie across the channels of kPixelsOfALane pixels of channels-last float32, and each is left one colour.
__global__ void __launch_bounds__(kBlockThreads) channels_last_kernel(const __grid_constant__ ToPixelsProblem p) {
  const int64_t n = blockIdx.y;
  const int64_t first = grid_thread() / 32 * 8 * kPixelsOfALane + lane_index() / 4;
  const int64_t pixels_left = p.x.h * p.x.w - first;
  const int own = lane_index() % 4;
  const float* const x = static_cast<const float*>(p.x.data) + (n * p.x.h * p.x.w + first) * p.x.c;
  const auto pack_at = [](const float* from, bool wanted) {
    return same_bits<Pack<float, 4>>(wanted ? load_words<4>(from) : uint4{});
  };
  float sums[kPixelsOfALane][kMostColours] = {};
  for (int c = 4 * own; c < p.channels; c += 16) {
    Pack<float, 4> weights[kMostColours];
    for (int o = 0; o < kMostColours; ++o) weights[o] = pack_at(p.weight + o * p.channels + c, o < p.colours);
#pragma unroll
    for (int k = 0; k < kPixelsOfALane; ++k) {
      const Pack<float, 4> pack = pack_at(x + 8 * k * p.x.c + c, 8 * k < pixels_left);
      for (int i = 0; i < 4 * kMostColours; ++i) sums[k][i / 4] += weights[i / 4].values[i % 4] * pack.values[i % 4];
    }
  }
  const Quantiser quantise(p, n, min(own, p.colours - 1));
#pragma unroll
  for (int k = 0; k < kPixelsOfALane; ++k) {
    const float sum = across_four_lanes(sums[k]);
    if (own < p.colours && 8 * k < pixels_left)
      p.bytes[(n * p.x.h * p.x.w + first + 8 * k) * p.colours + own] = quantise(sum);
  }
}

/// A thread makes four pixels of contiguous float32, whose bytes are whole words.
template <int kColours>
__global__ void __launch_bounds__(kBlockThreads) planar_kernel(const __grid_constant__ ToPixelsProblem p) {
  const int64_t n = blockIdx.y;
  const int64_t pixel = 4 * grid_thread();
  if (pixel >= p.x.h * p.x.w) return;
  float sums[kColours][4] = {};
#pragma unroll 3
  for (int c = 0; c < p.channels; ++c) {
    const auto pack = same_bits<Pack<float, 4>>(load_words<4>(&element<const float>(p.x, n, c, 0, 0) + pixel));
    for (int i = 0; i < 4 * kColours; ++i) sums[i / 4][i % 4] += weight_of(p, i / 4, c) * pack.values[i % 4];
  }
  uint32_t words[kColours] = {};
  for (int colour = 0; colour < kColours; ++colour) {
    const Quantiser quantise(p, n, colour);
    for (int i = 0, at = colour; i < 4; ++i, at += kColours) {
      words[at / 4] |= uint32_t{quantise(sums[colour][i])} << at % 4 * 8;
    }
  }
  auto* const to = reinterpret_cast<uint32_t*>(p.bytes + (n * p.x.h * p.x.w + pixel) * kColours);
  for (int i = 0; i < kColours; ++i) to[i] = words[i];
}

template <int kChunks>
__global__ void __launch_bounds__(kBlockThreads) tensor_core_kernel(const __grid_constant__ ToPixelsProblem p) {
  constexpr int kRowsInFlight = 2 * kMostChunks / kChunks;  // of 8 pixels each
  const int colour = lane_index() % 4;
  const int first_channel = 8 * colour;
  Tile weights[kChunks][4];
  for (int i = 0; i < 4 * kChunks; ++i) {
    weights[i / 4][i % 4] = colour_weights(i / 4 * kChunkChannels + first_channel + i % 4 * 2,
                                           [&](int o, int c) { return weight_of(p, o, c); });
  }

  const int64_t n = blockIdx.y;
  const int64_t first_pixel = grid_thread() / 32 * kWarpPixels + lane_index() / 4;
  const auto pixels_left = static_cast<int>(min(p.x.h * p.x.w - first_pixel, int64_t{kWarpPixels}));
  const auto stride = static_cast<int>(p.x.c);
  const __half* const x = static_cast<const __half*>(p.x.data) + (n * p.x.h * p.x.w + first_pixel) * stride;
  uint8_t* const bytes = p.bytes + (n * p.x.h * p.x.w + first_pixel) * p.colours + colour;
  const Quantiser quantise(p, n, min(colour, p.colours - 1));
#pragma unroll 1
  for (int first = 0; first < kWarpPixels; first += 8 * kRowsInFlight) {
    Pack<Tile, 4> packs[kRowsInFlight][kChunks] = {};
#pragma unroll
    for (int i = 0; i < kRowsInFlight * kChunks; ++i) {
      const int pixel = first + i / kChunks * 8;
      const int c = i % kChunks * kChunkChannels + first_channel;
      if (pixel < pixels_left && c < p.channels) {
        packs[i / kChunks][i % kChunks] = *reinterpret_cast<const Pack<Tile, 4>*>(x + pixel * stride + c);
      }
    }
#pragma unroll
    for (int row = 0; row < kRowsInFlight; row += 2) {
      float sums[2][2] = {};
      for (int i = 0; i < 4 * kChunks; ++i) {
        const Tile2 pixels{packs[row][i / 4].values[i % 4], packs[row + 1][i / 4].values[i % 4]};
        mma8(pixels, weights[i / 4][i % 4], sums);
      }
      for (int half = 0; half < 2; ++half) {
        const int pixel = first + 8 * (row + half);
        if (colour >= p.colours || pixel >= pixels_left) continue;
        bytes[pixel * p.colours] = quantise(colour_of(sums[half]));
      }
    }
  }
}

bool suits_tensor_cores(const ToPixelsProblem& p) {
  return p.scalar == Scalar::kHalf && is_dense_channels_last(p.x) && aligned16(p.x.data) && p.x.c % 8 == 0 &&
         p.channels % 8 == 0 && p.x.c <= kMostChunks * kChunkChannels && p.x.n <= kLargestGridSide;
}

bool suits_planar_kernel(const ToPixelsProblem& p) {
  const Map& x = p.x;
  return p.scalar == Scalar::kFloat && aligned16(x.data) && x.stride_w == 1 && x.stride_h == x.w &&
         (x.h * x.w | x.stride_c | x.stride_n) % 4 == 0 && x.n <= kLargestGridSide;
}

bool suits_channels_last_kernel(const ToPixelsProblem& p) {
  return p.scalar == Scalar::kFloat && is_dense_channels_last(p.x) && aligned16(p.x.data) && aligned16(p.weight) &&
         (p.x.c | p.channels) % 4 == 0 && p.x.n <= kLargestGridSide;
}

}  // namespace

cudaError_t to_pixels(const ToPixelsProblem& problem, cudaStream_t stream) {
  const Map& x = problem.x;
  if (suits_tensor_cores(problem)) {
    const int64_t chunks = ceil_div(problem.channels, kChunkChannels);
    const auto kernel = chunks == 1   ? tensor_core_kernel<1>
                        : chunks == 2 ? tensor_core_kernel<2>
                                      : tensor_core_kernel<4>;
    const dim3 grid(grid_for_threads(32 * ceil_div(x.h * x.w, kWarpPixels)), x.n);
    kernel<<<grid, kBlockThreads, 0, stream>>>(problem);
    return cudaGetLastError();
  }
  if (suits_planar_kernel(problem)) {
    const std::array kernels{planar_kernel<1>, planar_kernel<2>, planar_kernel<3>, planar_kernel<4>};
    const auto kernel = kernels[problem.colours - 1];
    kernel<<<dim3(grid_for_threads(x.h * x.w / 4), x.n), kBlockThreads, 0, stream>>>(problem);
    return cudaGetLastError();
  }
  if (suits_channels_last_kernel(problem)) {
    const dim3 grid(grid_for_threads(32 * ceil_div(x.h * x.w, 8 * kPixelsOfALane)), x.n);
    channels_last_kernel<<<grid, kBlockThreads, 0, stream>>>(problem);
    return cudaGetLastError();
  }
  return with_scalar(problem.scalar, [&](auto type) {
    const auto kernel = plain_kernel<decltype(type)>;
    kernel<<<grid_for_threads(x.n * x.h * x.w), kBlockThreads, 0, stream>>>(problem);
    return cudaGetLastError();
  });
}

}  // namespace gan::ops::cuda
