// Computes  what comes before and after a library's convolution, in float32: `prologue` (an affine map, SiLU, doubling
//           and a border) and `epilogue` (bias, leaky ReLU, residual and moments). group_norm is `epilogue` with
//           nothing to change, `norm_affine`, and `prologue`.
// Tiling    A thread keeps to one pack of channels, 16 bytes where they divide evenly, over a run of pixels.
// Traffic   One read and one write of each map. Memory-bound.
#include "ops/cuda/common/early_launch.cuh"
#include "ops/cuda/common/elements.cuh"
#include "ops/cuda/conv_layer/kernels.h"

namespace gan::ops::cuda {
namespace {

constexpr int kInFlight = 4;  ///< the loads that a thread starts before it uses any

/// How a map is cut into runs of pixels. Threads lie across the packs of a pixel and then along the pixels. Blocks go
/// by channels, runs and samples.
struct Runs {
  int lanes, rows;
  int steps;  ///< the pixels of a thread
  unsigned channel_blocks, parts;

  __device__ int64_t pack() const { return int64_t{blockIdx.x % channel_blocks} * lanes + threadIdx.x; }
  __device__ unsigned part() const { return blockIdx.x / channel_blocks; }  ///< counted through the batch
  __device__ int64_t sample() const { return part() / parts; }
  __device__ int64_t first_pixel() const { return int64_t{part() % parts} * rows * steps + threadIdx.y; }
  __device__ int64_t end_pixel(int64_t pixels) const { return min(int64_t{part() % parts + 1} * rows * steps, pixels); }
};

Runs runs_of(const Map& y, int pack) {
  constexpr int kChannelsInBlock = 64;
  const auto lanes = static_cast<int>(ceil_div(std::min<int64_t>(y.c, kChannelsInBlock), pack));
  const int rows = kBlockThreads / lanes;
  const int64_t channel_blocks = ceil_div(y.c, int64_t{lanes} * pack);
  // Long runs keep the moments small, but a small map needs short ones to fill the card.
  constexpr int64_t kEnoughBlocks = 512, kMostSteps = 16;
  const int64_t steps = std::clamp<int64_t>(y.n * channel_blocks * y.h * y.w / rows / kEnoughBlocks, 1, kMostSteps);
  return {lanes, rows, static_cast<int>(steps), grid_of(channel_blocks), grid_of(ceil_div(y.h * y.w, rows * steps))};
}

template <typename T, int kVec>
__device__ Pack<T, kVec> load_pack(const void* from, int64_t index) {
  return same_bits<Pack<T, kVec>>(*reinterpret_cast<const Words<T, kVec>*>(static_cast<const T*>(from) + index));
}

/// The row or column of x that a position of y reads, or -1 where the border is zero.
__device__ int source_of(int position, int size, const detail::Prologue& prologue) {
  const int shift = prologue.doubled ? 1 : 0;
  const int end = size << shift;
  if (prologue.border == Border::kReflection) position = position < end ? abs(position) : 2 * end - 2 - position;
  return within(position, end) ? position >> shift : -1;
}

template <typename T, int kVec>
__global__ void __launch_bounds__(kBlockThreads) prologue_kernel(const detail::PrologueProblem p, const Runs runs) {
  wait_for_earlier_kernels();
  const int64_t channel = runs.pack() * kVec;
  if (channel >= p.x.c) return;
  const int64_t n = runs.sample();
  float scales[kVec], shifts[kVec];
  for (int i = 0; i < kVec; ++i) {
    scales[i] = p.prologue.affine != nullptr ? p.prologue.affine[2 * n * p.x.c + channel + i] : 1;
    shifts[i] = p.prologue.affine != nullptr ? p.prologue.affine[(2 * n + 1) * p.x.c + channel + i] : 0;
  }
  const auto width = static_cast<unsigned>(p.y.w);
  const auto pixels = static_cast<unsigned>(p.y.h * p.y.w);
  const auto end = static_cast<unsigned>(runs.end_pixel(pixels));
  for (auto first = static_cast<unsigned>(runs.first_pixel()); first < end; first += kInFlight * runs.rows) {
    Pack<T, kVec> packs[kInFlight] = {};
    bool inside[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const unsigned pixel = first + k * runs.rows;
      const int y = source_of(static_cast<int>(pixel / width) - p.margin, static_cast<int>(p.x.h), p.prologue);
      const int x = source_of(static_cast<int>(pixel % width) - p.margin, static_cast<int>(p.x.w), p.prologue);
      inside[k] = pixel < end && y >= 0 && x >= 0;
      if (inside[k]) packs[k] = load_pack<T, kVec>(p.x.data, ((n * p.x.h + y) * p.x.w + x) * p.x.c + channel);
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      float values[kVec];
      for (int i = 0; i < kVec; ++i) {
        const float v = inside[k] ? fmaf(packs[k].values[i], scales[i], shifts[i]) : 0;
        values[i] = p.prologue.silu ? __fdividef(v, 1 + __expf(-v)) : v;
      }
      const unsigned pixel = first + k * runs.rows;
      if (pixel < end) store_pack(values, static_cast<T*>(p.y.data) + (n * pixels + pixel) * p.y.c + channel);
    }
  }
}

/// Sums each channel and its squares. A thread sums the distances from its first value, so that rounding does not lose
/// the variance of a map that is far from zero.
template <int kVec>
class Moments {
 public:
  __device__ void add(const float (&values)[kVec]) {
    for (int i = 0; i < kVec; ++i) {
      if (count_ == 0) pivots_[i] = values[i];
      const float distance = values[i] - pivots_[i];
      sums_[i] += distance;
      squares_[i] += distance * distance;
    }
    ++count_;
  }

  /// Adds up the block's sums and writes them as one part of the moments. Every thread of the block must call it.
  __device__ void store(const Runs& runs, int64_t channels, double* moments) const {
    __shared__ double shared[2][kBlockThreads * kVec];
    const int width = runs.lanes * kVec;
    const auto thread = static_cast<int>(threadIdx.y * runs.lanes + threadIdx.x);
    for (int i = 0; i < kVec; ++i) {
      const double pivot = pivots_[i];
      shared[0][thread * kVec + i] = sums_[i] + count_ * pivot;
      shared[1][thread * kVec + i] = squares_[i] + pivot * (2.0 * sums_[i] + count_ * pivot);
    }
    __syncthreads();
    for (int i = thread; i < 2 * width; i += runs.lanes * runs.rows) {
      double total = 0;
      for (int row = 0; row < runs.rows; ++row) total += shared[i / width][row * width + i % width];
      const int64_t channel = (runs.pack() - threadIdx.x) * kVec + i % width;
      if (channel < channels) moments[(int64_t{2} * runs.part() + i / width) * channels + channel] = total;
    }
  }

 private:
  float pivots_[kVec] = {}, sums_[kVec] = {}, squares_[kVec] = {};
  int count_ = 0;
};

template <typename T, int kVec>
__device__ void add_later_terms(const detail::EpilogueProblem& p, int64_t index, float (&sums)[kVec]) {
#pragma unroll 1
  for (int first = 1; first < p.splits; first += kInFlight) {
    Pack<T, kVec> packs[kInFlight] = {};
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      if (first + k < p.splits)
        packs[k] = load_pack<T, kVec>(p.terms, index + (first + k) * p.y.n * p.y.h * p.y.w * p.y.c);
    }
#pragma unroll
    for (int i = 0; i < kInFlight * kVec; ++i) sums[i % kVec] += static_cast<float>(packs[i / kVec].values[i % kVec]);
  }
}

template <typename T, int kVec>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): its unrolled loops share their registers.
__global__ void __launch_bounds__(kBlockThreads) epilogue_kernel(const detail::EpilogueProblem p, const Runs runs) {
  wait_for_earlier_kernels();
  const detail::Epilogue& f = p.epilogue;
  const int64_t channel = runs.pack() * kVec;
  const int64_t pixels = channel < p.y.c ? p.y.h * p.y.w : 0;
  const int64_t origin = runs.sample() * pixels * p.y.c + channel;
  const bool changes = p.terms != nullptr || f.bias != nullptr || f.base != nullptr || f.slope != 1 || f.gain != 1 ||
                       f.slopes != nullptr;
  float biases[kVec] = {}, slopes[kVec];
  for (int i = 0; i < kVec; ++i) {
    if (f.bias != nullptr && pixels > 0) biases[i] = static_cast<const T*>(f.bias)[channel + i];
    slopes[i] = f.slope;
    if (f.slopes != nullptr && pixels > 0) slopes[i] = static_cast<const T*>(f.slopes)[channel + i];
  }
  Moments<kVec> moments;
  const int64_t end = runs.end_pixel(pixels);
  for (int64_t first = runs.first_pixel(); first < end; first += kInFlight * runs.rows) {
    Pack<T, kVec> packs[kInFlight] = {}, bases[kInFlight] = {};
    const auto index_of = [&](int k) { return origin + (first + k * runs.rows) * p.y.c; };
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      if (first + k * runs.rows >= end) break;
      packs[k] = load_pack<T, kVec>(p.terms != nullptr ? p.terms : p.y.data, index_of(k));
      if (f.base != nullptr) bases[k] = load_pack<T, kVec>(f.base, index_of(k));
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      if (first + k * runs.rows >= end) break;
      float values[kVec] = {};
      add_later_terms<T>(p, index_of(k), values);
      for (int i = 0; i < kVec; ++i) {
        const float sum = values[i] + static_cast<float>(packs[k].values[i]) + biases[i];
        const float v = f.gain * (sum < 0 ? slopes[i] * sum : sum);
        const float base = bases[k].values[i];
        values[i] = static_cast<T>(base + (f.scales_base ? base * v : v));
      }
      if (changes) store_pack(values, static_cast<T*>(p.y.data) + index_of(k));
      if (f.moments != nullptr) moments.add(values);
    }
  }
  if (f.moments != nullptr) moments.store(runs, p.y.c, f.moments);
}

/// Sums both values over the block. Every thread gets the result.
__device__ double2 block_sum(double2 value) {
  __shared__ double2 of_warps[kBlockThreads / 32];
  for (int distance = 16; distance > 0; distance /= 2) {
    value.x += __shfl_xor_sync(kAllLanes, value.x, distance);
    value.y += __shfl_xor_sync(kAllLanes, value.y, distance);
  }
  if (lane_index() == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  double2 total{};
  for (const double2& part : of_warps) total = {total.x + part.x, total.y + part.y};
  return total;
}

/// Turns the moments into group norm's scale and shift for each channel. A block takes one group of one sample.
template <typename T>
__global__ void __launch_bounds__(kBlockThreads) norm_affine_kernel(const detail::NormAffineProblem p) {
  const auto members = static_cast<unsigned>(p.x.c / p.groups);
  const int64_t n = blockIdx.x / static_cast<unsigned>(p.groups);
  const int64_t first = int64_t{blockIdx.x % static_cast<unsigned>(p.groups)} * members;
  const auto pixels = static_cast<double>(p.x.h * p.x.w);
  const auto of = [&](const void* vector, unsigned member) {
    return vector != nullptr ? static_cast<float>(static_cast<const T*>(vector)[first + member]) : 0;
  };
  wait_for_earlier_kernels();
  double2 sums{};
#pragma unroll 4
  for (unsigned i = threadIdx.x; i < p.parts * members; i += kBlockThreads) {
    const double* const part = p.moments + (n * p.parts + i / members) * 2 * p.x.c + first + i % members;
    const double shift = of(p.input_bias, i % members);
    const double of_shift = i < members ? pixels * shift : 0;
    sums.x += part[0] + of_shift;
    sums.y += part[p.x.c] + shift * (2 * part[0] + of_shift);
  }
  sums = block_sum(sums);
  const double mean = sums.x / (pixels * members);
  const double variance = sums.y / (pixels * members) - mean * mean;
  const double gain = rsqrt((variance < 0 ? 0 : variance) + p.eps);
  for (unsigned member = threadIdx.x; member < members; member += kBlockThreads) {
    const double scale = gain * of(p.weight, member);
    float* const to = p.affine + 2 * n * p.x.c + first + member;
    to[0] = static_cast<float>(scale);
    to[p.x.c] = static_cast<float>(of(p.bias, member) + scale * (of(p.input_bias, member) - mean));
  }
}

template <typename T>
int pack_for(const Map& y) {
  return y.c % kPer16Bytes<T> == 0 ? kPer16Bytes<T> : 1;
}

/// Calls `launch` with a value of the type that `scalar` names. float64 is not supported.
template <typename Launch>
cudaError_t with_narrow_scalar(Scalar scalar, const Launch& launch) {
  return with_scalar(scalar, [&](auto value) {
    if constexpr (std::is_same_v<decltype(value), double>) {
      return cudaErrorNotSupported;
    } else {
      return launch(value);
    }
  });
}

template <typename T, typename Problem>
cudaError_t launch_runs(void (*packed)(Problem, Runs), void (*single)(Problem, Runs), const Problem& p,
                        cudaStream_t stream) {
  const int pack = pack_for<T>(p.y);
  const Runs runs = runs_of(p.y, pack);
  return launch_early(pack > 1 ? packed : single, grid_of(p.y.n * runs.parts * runs.channel_blocks),
                      dim3(runs.lanes, runs.rows), 0, stream, p, runs);
}

}  // namespace

cudaError_t prologue(const detail::PrologueProblem& problem, cudaStream_t stream) {
  return with_narrow_scalar(problem.scalar, [&](auto value) {
    using T = decltype(value);
    return launch_runs<T>(prologue_kernel<T, kPer16Bytes<T>>, prologue_kernel<T, 1>, problem, stream);
  });
}

cudaError_t norm_affine(const detail::NormAffineProblem& problem, cudaStream_t stream) {
  return with_narrow_scalar(problem.scalar, [&](auto value) {
    return launch_early(norm_affine_kernel<decltype(value)>, grid_of(problem.x.n * problem.groups), kBlockThreads, 0,
                        stream, problem);
  });
}

int64_t epilogue_parts(const detail::EpilogueProblem& problem) {
  const Map& y = problem.y;
  return runs_of(y, problem.scalar == Scalar::kFloat ? pack_for<float>(y) : pack_for<__half>(y)).parts;
}

cudaError_t epilogue(const detail::EpilogueProblem& problem, cudaStream_t stream) {
  return with_narrow_scalar(problem.scalar, [&](auto value) {
    using T = decltype(value);
    return launch_runs<T>(epilogue_kernel<T, kPer16Bytes<T>>, epilogue_kernel<T, 1>, problem, stream);
  });
}

}  // namespace gan::ops::cuda
