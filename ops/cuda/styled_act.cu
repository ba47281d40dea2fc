// Computes  demodulation, noise, bias, leaky ReLU, clamp and the next style in float32: after a separable 4x4 blur, or
//           together with the sums of ToRGB.
// Tiling    With the blur, a thread walks down two columns of one pack of channels, and keeps the three rows that are
//           under way. Without it, up to a warp lies across a pixel's channels, and shuffles add up the colours.
// Traffic   One read and one write of the map, or in the last block only the read. Memory-bound.
#include "ops/cuda/common/early_launch.cuh"
#include "ops/cuda/common/styled.cuh"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {

using detail::BlurStyledProblem;
using detail::kBlurTaps;
using detail::StyledRgbProblem;

namespace {

/// A tuning choice: about this many blocks fill a card, so with more work than that a thread takes a longer run.
constexpr int64_t kEnoughBlocks = 1024;

template <typename T>
using Packed = Pack<T, kPer16Bytes<T>>;

template <typename T>
__device__ uint4 pack_at(const T* from, bool wanted) {
  return wanted ? *reinterpret_cast<const uint4*>(from) : uint4{};
}

constexpr int kBlurThreads = 128, kBlurColumns = 2;

/// Blurs and activates one thread's columns and channels, from one row to the next.
template <typename T>
class BlurWalk {
 public:
  __device__ BlurWalk(const BlurStyledProblem& p, int64_t n, int left, int channel)
      : p_(p), s_(p.styled), n_(n), left_(left), channel_(channel) {
    for (int i = 0; i < kVec; ++i) {
      scales_[i] = s_.gain * entry(s_.demodulation, n, channel + i, 1);
      biases_[i] = s_.gain * s_.bias[channel + i];
      styles_[i] = entry(s_.style, n, channel + i, 1);
    }
  }

  __device__ void run(int top, int bottom) {
    Row row = load(top - 1);
    for (int y = top - kBlurTaps + 1; y < bottom; ++y) {
      const Row next = load(y + 1 < bottom ? y + kBlurTaps - 1 : -1);
#pragma unroll
      for (int column = 0; column < kBlurColumns; ++column) advance(row, column, y, y >= top);
      row = next;
    }
  }

 private:
  static constexpr int kVec = kPer16Bytes<T>, kWindow = kBlurColumns + kBlurTaps - 1;

  struct Row {
    uint4 packs[kWindow];
  };

  __device__ Row load(int y) const {
    const auto width = static_cast<int>(s_.x.w);
    const auto channels = static_cast<int>(s_.x.c);
    const T* const from = static_cast<const T*>(s_.x.data) + n_ * s_.x.h * width * channels +
                          ((y * width + left_ - 1) * channels + channel_);
    Row row{};
#pragma unroll
    for (int i = 0; i < kWindow; ++i) {
      row.packs[i] = pack_at(from + i * channels, within(y, static_cast<int>(s_.x.h)) && within(left_ - 1 + i, width));
    }
    return row;
  }

  /// Adds an input row to a column's pending sums. It is the last that output row y needs, which is stored if
  /// `complete`.
  __device__ void advance(const Row& row, int column, int y, bool complete) {
    const int pixel = y * static_cast<int>(s_.y.w) + left_ + column;
    const bool wanted = complete && left_ + column < s_.y.w;
    const float noise = wanted ? s_.gain * entry(s_.noise, n_, pixel, 0) : 0;
    float values[kVec];
#pragma unroll
    for (int i = 0; i < kVec; ++i) {
      float across = 0;
#pragma unroll
      for (int k = 0; k < kBlurTaps; ++k)
        across += p_.taps[k] * static_cast<float>(same_bits<Packed<T>>(row.packs[column + k]).values[i]);
      float (&pending)[kBlurTaps - 1] = pending_[column][i];
      const float sum = fmaf(p_.taps[3], across, pending[2]);
      pending[2] = fmaf(p_.taps[2], across, pending[1]);
      pending[1] = fmaf(p_.taps[1], across, pending[0]);
      pending[0] = p_.taps[0] * across;
      values[i] = styles_[i] * activate(fmaf(sum, scales_[i], biases_[i] + noise), s_);
    }
    if (wanted)
      store_pack(values, static_cast<T*>(s_.y.data) + n_ * s_.y.h * s_.y.w * s_.y.c +
                             (pixel * static_cast<int>(s_.y.c) + channel_));
  }

  const BlurStyledProblem& p_;
  const StyledProblem& s_;
  int64_t n_;
  int left_, channel_;
  float scales_[kVec] = {}, biases_[kVec] = {}, styles_[kVec] = {};
  float pending_[kBlurColumns][kVec][kBlurTaps - 1] = {};
};

template <typename T>
__global__ void __launch_bounds__(kBlurThreads) blur_kernel(const __grid_constant__ BlurStyledProblem p, int rows) {
  const Map& y = p.styled.y;
  const auto packs = static_cast<unsigned>(y.c / kPer16Bytes<T>);
  const unsigned thread = blockIdx.x * kBlurThreads + threadIdx.x;
  const auto left = static_cast<int>(thread / packs * kBlurColumns);
  const auto top = static_cast<int>(blockIdx.y) * rows;
  wait_for_earlier_kernels();
  if (left >= y.w) return;
  BlurWalk<T>(p, blockIdx.z, left, static_cast<int>(thread % packs) * kPer16Bytes<T>)
      .run(top, min(top + rows, static_cast<int>(y.h)));
}

constexpr int kPixels = 4;  ///< the pixels that a thread takes at a time, and the fewest lanes across a pixel

/// The rows of the table in shared memory, each with an entry for every channel. The colours' weights follow.
enum TableRow { kScale, kBias, kStyle, kFirstColour };

template <int kColours>
__device__ void fill_table(const StyledRgbProblem& p, int64_t n, float* table) {
  const StyledProblem& s = p.styled;
  const auto channels = static_cast<int>(s.x.c);
  for (auto c = static_cast<int>(threadIdx.x); c < channels; c += kBlockThreads) {
    table[kScale * channels + c] = s.gain * entry(s.demodulation, n, c, 1);
    table[kBias * channels + c] = s.gain * s.bias[c];
    table[kStyle * channels + c] = entry(s.style, n, c, 1);
    for (int o = 0; o < kColours; ++o) {
      table[(kFirstColour + o) * channels + c] =
          o < p.colours ? p.weight[o * channels + c] * entry(p.style, n, c, 1) * entry(p.scale, n, o, 1) : 0;
    }
  }
  __syncthreads();
}

/// Adds up each of four pixels over its lanes. Lane l gets the sum of pixel l % 4.
__device__ float across_lanes(const float (&sums)[kPixels], int lanes) {
  float sum = across_four_lanes(sums);
  for (int distance = kPixels; distance < lanes; distance *= 2) sum += __shfl_xor_sync(kAllLanes, sum, distance);
  return sum;
}

/// Activates a pack of channels at this thread's pixels, which are `step` apart, and adds it to the colours' sums.
template <typename T, int kColours>
__device__ void activate_pack(const StyledProblem& s, const float* table, int64_t n, int first, int step, int channel,
                              float (&sums)[kColours][kPixels]) {
  constexpr int kVec = kPer16Bytes<T>;
  const auto channels = static_cast<int>(s.x.c);
  const auto pixels = static_cast<int>(s.x.h * s.x.w);
  const auto index_of = [&](int k) { return n * pixels * channels + ((first + k * step) * channels + channel); };
  uint4 packs[kPixels];
  float noises[kPixels];
#pragma unroll
  for (int k = 0; k < kPixels; ++k) {
    const bool inside = first + k * step < pixels;
    packs[k] = pack_at(static_cast<const T*>(s.x.data) + index_of(k), inside);
    noises[k] = inside ? s.gain * entry(s.noise, n, first + k * step, 0) : 0;
  }
  Pack<float, 4> rows[kFirstColour + kColours][kVec / 4];
#pragma unroll
  for (int i = 0; i < (kFirstColour + kColours) * kVec / 4; ++i) {
    rows[i / (kVec / 4)][i % (kVec / 4)] =
        *reinterpret_cast<const Pack<float, 4>*>(table + i / (kVec / 4) * channels + channel + i % (kVec / 4) * 4);
  }
#pragma unroll
  for (int k = 0; k < kPixels; ++k) {
    float values[kVec];
#pragma unroll
    for (int i = 0; i < kVec; ++i) {
      const auto of = [&](int row) { return rows[row][i / 4].values[i % 4]; };
      values[i] = activate(fmaf(same_bits<Packed<T>>(packs[k]).values[i], of(kScale), of(kBias) + noises[k]), s);
      for (int o = 0; o < kColours; ++o) sums[o][k] += of(kFirstColour + o) * values[i];
    }
    if (s.y.data == nullptr || first + k * step >= pixels) continue;
#pragma unroll
    for (int i = 0; i < kVec; ++i) values[i] *= rows[kStyle][i / 4].values[i % 4];
    store_pack(values, static_cast<T*>(s.y.data) + index_of(k));
  }
}

template <typename T, int kColours>
__global__ void __launch_bounds__(kBlockThreads) rgb_kernel(const __grid_constant__ StyledRgbProblem p, int lanes) {
  extern __shared__ __align__(16) float styled_table[];
  const Map& x = p.styled.x;
  const int64_t n = blockIdx.y;
  wait_for_earlier_kernels();
  fill_table<kColours>(p, n, styled_table);

  const auto pixels = static_cast<int>(x.h * x.w);
  const int step = 32 / lanes;
  const int lane = lane_index() % lanes;
  const int in_warp = lane_index() / lanes;
  const int stride = static_cast<int>(grid_threads() / 32) * kPixels * step;
  for (int start = static_cast<int>(grid_thread() / 32) * kPixels * step; start < pixels; start += stride) {
    const int own = start + in_warp + lane * step;
    const bool writes = lane < kPixels && own < pixels;
    const auto image_index = [&](int o) { return (n * p.colours + o) * pixels + own; };
    float bases[kColours];
    for (int o = 0; o < kColours; ++o)
      bases[o] = writes && o < p.colours && p.base != nullptr ? p.base[image_index(o)] : 0;
    float sums[kColours][kPixels] = {};
    for (int channel = lane * kPer16Bytes<T>; channel < x.c; channel += lanes * kPer16Bytes<T>) {
      activate_pack<T>(p.styled, styled_table, n, start + in_warp, step, channel, sums);
    }
#pragma unroll
    for (int o = 0; o < kColours; ++o) {
      const float sum = across_lanes(sums[o], lanes);
      if (writes && o < p.colours) p.image[image_index(o)] = bases[o] + clamp_to(sum + p.bias[o], p.clamp);
    }
  }
}

template <typename T>
cudaError_t launch_blur(const BlurStyledProblem& p, cudaStream_t stream) {
  constexpr int64_t kFewestRows = 2, kMostRows = 32;
  const Map& y = p.styled.y;
  const int64_t across = ceil_div(ceil_div(y.w, kBlurColumns) * y.c / kPer16Bytes<T>, kBlurThreads);
  const int64_t rows = std::clamp(across * y.h * y.n / kEnoughBlocks, kFewestRows, kMostRows);
  return launch_early(blur_kernel<T>, dim3(across, ceil_div(y.h, rows), y.n), kBlurThreads, 0, stream, p,
                      static_cast<int>(rows));
}

template <typename T, int kColours>
cudaError_t launch_rgb(const StyledRgbProblem& p, cudaStream_t stream) {
  const Map& x = p.styled.x;
  int lanes = kPixels;
  while (lanes < 32 && int64_t{lanes} * kPer16Bytes<T> < x.c) lanes *= 2;
  const int64_t blocks =
      std::min(ceil_div(x.h * x.w, kBlockThreads / lanes * kPixels), ceil_div(2 * kEnoughBlocks, x.n));
  const auto table_bytes = static_cast<int>((kFirstColour + kColours) * x.c * sizeof(float));
  return launch_early(rgb_kernel<T, kColours>, dim3(blocks, x.n), kBlockThreads, table_bytes, stream, p, lanes);
}

template <typename T>
cudaError_t launch_rgb(const StyledRgbProblem& p, cudaStream_t stream) {
  return p.colours == 4 ? launch_rgb<T, 4>(p, stream) : launch_rgb<T, 3>(p, stream);
}

}  // namespace

cudaError_t blur_styled_act(const BlurStyledProblem& problem, cudaStream_t stream) {
  return problem.styled.scalar == Scalar::kHalf ? launch_blur<__half>(problem, stream)
                                                : launch_blur<float>(problem, stream);
}

cudaError_t styled_act(const StyledRgbProblem& problem, cudaStream_t stream) {
  return problem.styled.scalar == Scalar::kHalf ? launch_rgb<__half>(problem, stream)
                                                : launch_rgb<float>(problem, stream);
}

}  // namespace gan::ops::cuda
