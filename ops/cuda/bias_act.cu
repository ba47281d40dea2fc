// Computes  y = clamp(gain * act(x + bias)), or its first or second derivative times what comes from upstream, over
//           memory in order and in at least float32. For the usual sizes it also sums y for each channel, in parts.
// Tiling    A block takes 16 KiB of each tensor. A thread loads its four packs of 16 bytes before it uses any. In the
//           last block, and where a pointer is not aligned, a pack moves one element at a time.
// Traffic   One read of each input and one write. Memory-bound: judge it against a device copy.
#include "ops/cuda/common/divisor.cuh"
#include "ops/detail/activation.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::BiasActProblem;

constexpr int kPacks = 4;  ///< the 16-byte loads that a thread has in flight for each input
constexpr int kBlockWarps = kBlockThreads / 32;

/// Approximate functions for results that are rounded to 16 bits, where the exact ones would outlast the memory
/// traffic. Near zero a series takes over, so the relative error stays under 1e-4. expm1 needs v <= 0.
struct QuickMath {
  static constexpr float kNearZero = 0x1p-7F;
  __device__ static float expm1(float v) { return v > -kNearZero ? v + 0.5F * v * v : detail::decay(v) - 1; }
  __device__ static float log1p(float v) { return v < kNearZero ? v - 0.5F * v * v : __logf(1 + v); }
  __device__ static float tanh(float v) {
    const float small = detail::decay(2 * v);
    return fabsf(v) < kNearZero ? v : copysignf((1 - small) * detail::reciprocal(1 + small), v);
  }
};

/// How a pack's biases are loaded: there are none, one serves all, they are an aligned pack, or each is looked up.
enum class Biases { kNone, kSame, kAdjacent, kAny };

template <typename T>
struct Params {
  const T *x, *dy, *dy2, *bias;
  T* y;
  float* sums;
  int64_t count, bias_step, bias_count;
  Divisor by_step, by_count;
  Biases biases;
  bool aligned, packs_share_channels;
  detail::Activation activation;
  detail::BiasActElement<Compute<T>> element;
};

/// The packs of each tensor that one thread loads and stores.
template <typename T>
class Share {
 public:
  static constexpr int kCount = kPer16Bytes<T>;
  static constexpr int kStride = kBlockThreads * kCount;
  static constexpr int kBlockElements = kPacks * kStride;
  using Packs = uint4[kPacks];
  using Values = Compute<T>[kPacks][kCount];

  __device__ explicit Share(const Params<T>& p)
      : first_(int64_t{blockIdx.x} * kBlockElements + threadIdx.x * kCount),
        left_(static_cast<int>(p.count - first_ < kBlockElements ? p.count - first_ : kBlockElements)),
        whole_(p.aligned && (int64_t{blockIdx.x} + 1) * kBlockElements <= p.count) {}

  __device__ int64_t start_of(int pack) const { return first_ + pack * kStride; }

  /// Loads this thread's packs. Elements past the end of the tensor read as zero.
  __device__ void load(const T* from, Packs& packs) const {
    if (whole_) {
      for (int k = 0; k < kPacks; ++k) packs[k] = load_words<kCount>(from + start_of(k));
      return;
    }
#pragma unroll
    for (int k = 0; k < kPacks; ++k) {
      Pack<T, kCount> pack;
      for (int j = 0; j < kCount; ++j) pack.values[j] = k * kStride + j < left_ ? from[start_of(k) + j] : T{};
      packs[k] = same_bits<uint4>(pack);
    }
  }

  __device__ void store(const Values& values, T* to) const {
    if (whole_) {
      for (int k = 0; k < kPacks; ++k) store_pack(values[k], to + start_of(k));
      return;
    }
#pragma unroll
    for (int k = 0; k < kPacks; ++k) {
      for (int j = 0; j < kCount; ++j) {
        if (k * kStride + j < left_) to[start_of(k) + j] = values[k][j];
      }
    }
  }

 private:
  int64_t first_;
  int left_;
  bool whole_;
};

/// The biases of the pack that starts at element `start`.
template <typename T>
__device__ uint4 biases_at(const Params<T>& p, int64_t start) {
  if (p.biases == Biases::kNone) return {};
  if (p.biases == Biases::kAdjacent) return load_words<kPer16Bytes<T>>(p.bias + p.by_count.split(start).remainder);
  auto [steps, into_step] = p.by_step.split(start);
  int64_t index = p.by_count.split(steps).remainder;
  Pack<T, kPer16Bytes<T>> pack;
  if (p.biases == Biases::kSame) {
    for (T& value : pack.values) value = p.bias[index];
    return same_bits<uint4>(pack);
  }
#pragma unroll
  for (T& value : pack.values) {
    value = p.bias[index];
    if (++into_step < p.bias_step) continue;
    into_step = 0;
    index = index + 1 < p.bias_count ? index + 1 : 0;
  }
  return same_bits<uint4>(pack);
}

/// Writes this block's partial sums of y for each channel. It needs `packs_share_channels`.
template <typename T>
__device__ void write_sums(const Params<T>& p, const typename Share<T>::Values& values) {
  constexpr int kCount = Share<T>::kCount;
  const auto thread = static_cast<int>(threadIdx.x);
  float sums[kCount] = {};
  for (const auto& pack : values) {
    for (int j = 0; j < kCount; ++j) sums[j] += pack[j];
  }
  if (p.bias_step > 1) {
    float total = 0;
    for (const float sum : sums) total += sum;
    total = warp_sum(total);
    if (lane_index() == 0) p.sums[grid_thread() / 32] = total;
    return;
  }
  __shared__ Pack<float, kCount> all[kBlockThreads];
  store_pack(sums, all[thread].values);
  __syncthreads();
  const auto channels = static_cast<int>(p.bias_count);
  for (int c = thread; c < channels; c += kBlockThreads) {
    float total = 0;
    for (int i = c; i < Share<T>::kStride; i += channels) total += all[i / kCount].values[i % kCount];
    p.sums[int64_t{blockIdx.x} * channels + c] = total;
  }
}

template <typename T, int kOrder>
__global__ void __launch_bounds__(kBlockThreads, kOrder == 0 ? 4 : 2)
    bias_act_kernel(const __grid_constant__ Params<T> p) {
  using F = Compute<T>;
  using Math = std::conditional_t<sizeof(T) == 2, QuickMath, detail::ExactMath>;
  constexpr int kCount = Share<T>::kCount;
  const Share<T> share(p);
  typename Share<T>::Packs x, dy, dy2;
  share.load(p.x, x);
  if constexpr (kOrder >= 1) share.load(p.dy, dy);
  if constexpr (kOrder == 2) share.load(p.dy2, dy2);

  typename Share<T>::Packs biases;
#pragma unroll
  for (int k = 0; k < kPacks; ++k) {
    biases[k] = k > 0 && p.packs_share_channels ? biases[0] : biases_at(p, share.start_of(k));
  }

  typename Share<T>::Values values;
  detail::with_activation(p.activation, [&](auto activation) {
#pragma unroll
    for (int i = 0; i < kPacks * kCount; ++i) {
      const auto from = [&](const auto& packs) {
        return static_cast<F>(same_bits<Pack<T, kCount>>(packs[i / kCount]).values[i % kCount]);
      };
      const F upstream = kOrder == 0 ? 1 : kOrder == 1 ? from(dy) : from(dy) * from(dy2);
      values[i / kCount][i % kCount] =
          p.element.template at<decltype(activation)::value, kOrder, Math>(from(x) + from(biases), upstream);
    }
  });
  share.store(values, p.y);
  if constexpr (kOrder > 0) {
    if (p.sums != nullptr) write_sums(p, values);
  }
}

template <typename T>
Biases biases_of(const BiasActProblem& p) {
  if (p.bias == nullptr) return Biases::kNone;
  if (p.bias_step % kPer16Bytes<T> == 0) return Biases::kSame;
  return p.bias_step == 1 && p.bias_count % kPer16Bytes<T> == 0 && aligned16(p.bias) ? Biases::kAdjacent : Biases::kAny;
}

/// Whether a thread meets the same channels in all its packs: a block lies within one channel, or spans whole pixels.
template <typename T>
bool packs_share_channels(const BiasActProblem& p) {
  return p.bias_step == 1 ? Share<T>::kStride % p.bias_count == 0 : p.bias_step % Share<T>::kBlockElements == 0;
}

/// Allocates the partial sums for each channel. Returns null if they are not wanted, or are better left to a second
/// pass.
template <typename T>
float* place_sums(const BiasActProblem& p, int64_t blocks) {
  if (p.sums == nullptr || std::is_same_v<T, double> || !packs_share_channels<T>(p)) return nullptr;
  if (p.bias_step == 1) return p.sums->allocate(blocks, 1);
  return p.sums->allocate(p.count / p.bias_step / p.bias_count, p.bias_step / Share<T>::kBlockElements * kBlockWarps);
}

}  // namespace

cudaError_t bias_act(const BiasActProblem& problem, cudaStream_t stream) {
  return with_scalar(problem.scalar, [&](auto type) {
    using T = decltype(type);
    const int64_t blocks = ceil_div(problem.count, Share<T>::kBlockElements);
    const Params<T> params{
        .x = static_cast<const T*>(problem.x),
        .dy = static_cast<const T*>(problem.dy),
        .dy2 = static_cast<const T*>(problem.dy2),
        .bias = static_cast<const T*>(problem.bias),
        .y = static_cast<T*>(problem.y),
        .sums = place_sums<T>(problem, blocks),
        .count = problem.count,
        .bias_step = problem.bias_step,
        .bias_count = problem.bias_count,
        .by_step = Divisor(problem.bias_step),
        .by_count = Divisor(problem.bias_count),
        .biases = biases_of<T>(problem),
        .aligned = aligned16(problem.x) && aligned16(problem.dy) && aligned16(problem.dy2) && aligned16(problem.y),
        .packs_share_channels = packs_share_channels<T>(problem),
        .activation = problem.activation,
        .element = detail::element_of<Compute<T>>(problem)};
    void (*const kernels[])(Params<T>) = {bias_act_kernel<T, 0>, bias_act_kernel<T, 1>, bias_act_kernel<T, 2>};
    kernels[problem.order()]<<<grid_of(blocks), kBlockThreads, 0, stream>>>(params);
    return cudaGetLastError();
  });
}

}  // namespace gan::ops::cuda
