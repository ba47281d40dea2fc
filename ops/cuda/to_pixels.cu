// Computes  a 1x1 convolution to at most four colours, scale, bias, clamp and quantisation, in float32.
// Tiling    On dense channels-last float16 of up to 128 channels, a warp multiplies 16 pixels at a time on the tensor
//           cores, straight from its 16-byte loads, and each lane is left with one colour of two pixels. Otherwise a
//           thread makes a pixel.
// Traffic   One read of x, and a byte for each colour. Memory-bound.
#include "ops/cuda/common/elements.cuh"
#include "ops/cuda/common/mma.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::ToPixelsProblem;

using tensor_core::Tile;

constexpr int kChunkChannels = 4 * kPer16Bytes<__half>;  // 16 bytes from each of four lanes
constexpr int kMostChunks = 4;
constexpr int kWarpPixels = 256;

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

/// A weight goes in as two float16 columns: its rounding, and the remainder magnified past float16's 11 bits.
constexpr float kRemainderScale = 1 << 11;

/// The right operand for channels `c` and `c + 1` of this lane. Columns 2k and 2k + 1 are those of colour k.
__device__ Tile split_weights(const ToPixelsProblem& p, int c) {
  const int column = lane_index() / 4;
  if (column / 2 >= p.colours || c >= p.channels) return 0;
  const auto part = [&](int channel) {
    const float weight = p.weight[column / 2 * p.channels + channel];
    return column % 2 == 0 ? weight : (weight - __half2float(__float2half(weight))) * kRemainderScale;
  };
  return tensor_core::bits(__floats2half2_rn(part(c), part(c + 1)));
}

template <int kChunks>
__global__ void __launch_bounds__(kBlockThreads) tensor_core_kernel(const __grid_constant__ ToPixelsProblem p) {
  constexpr int kRowsInFlight = 2 * kMostChunks / kChunks;  // of 8 pixels each
  const int colour = lane_index() % 4;
  const int first_channel = 8 * colour;
  Tile weights[kChunks][4];
  for (int i = 0; i < 4 * kChunks; ++i) {
    weights[i / 4][i % 4] = split_weights(p, i / 4 * kChunkChannels + first_channel + i % 4 * 2);
  }

  const int64_t n = blockIdx.y;
  const int64_t first_pixel = grid_thread() / 32 * kWarpPixels + lane_index() / 4;
  const auto pixels_left = static_cast<int>(min(p.x.h * p.x.w - first_pixel, int64_t{kWarpPixels}));
  const auto stride = static_cast<int>(p.x.c);
  const __half* const x = static_cast<const __half*>(p.x.data) + (n * p.x.h * p.x.w + first_pixel) * stride;
  const Quantiser quantiser(p, n, min(colour, p.colours - 1));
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
        const tensor_core::Tile2 pixels{packs[row][i / 4].values[i % 4], packs[row + 1][i / 4].values[i % 4]};
        tensor_core::mma8(pixels, weights[i / 4][i % 4], sums);
      }
      for (int half = 0; half < 2; ++half) {
        const int pixel = first + 8 * (row + half);
        if (colour >= p.colours || pixel >= pixels_left) continue;
        quantiser.write(first_pixel + pixel, sums[half][0] + sums[half][1] / kRemainderScale);
      }
    }
  }
}

bool suits_tensor_cores(const ToPixelsProblem& p) {
  return p.scalar == Scalar::kHalf && is_dense_channels_last(p.x) && aligned16(p.x.data) && p.x.c % 8 == 0 &&
         p.channels % 8 == 0 && p.x.c <= kMostChunks * kChunkChannels && p.x.n <= kLargestGridSide;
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
  return with_scalar(problem.scalar, [&](auto type) {
    plain_kernel<decltype(type)><<<grid_for_threads(x.n * x.h * x.w), kBlockThreads, 0, stream>>>(problem);
    return cudaGetLastError();
  });
}

}  // namespace gan::ops::cuda
