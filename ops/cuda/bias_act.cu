// Computes  y = clamp(gain * act(x + bias)) over memory in order, in at least float32.
// Tiling    A thread moves 16 bytes where they are aligned and share one bias or take consecutive ones, else 1 element.
// Traffic   One read and one write. Memory-bound: judge it against a device copy.
#include "ops/cuda/common.cuh"
#include "ops/cuda/kernels.h"

namespace gan::ops::cuda {
namespace {

using detail::Activation;
using detail::BiasActProblem;

template <typename F>
__device__ F activate(F v, Activation activation, F alpha) {
  constexpr F kSeluScale = 1.0507009873554805;
  constexpr F kSeluAlpha = 1.6732632423543772;
  switch (activation) {
    case Activation::kLinear:
      break;
    case Activation::kRelu:
      return v < 0 ? 0 : v;
    case Activation::kLRelu:
      return v > 0 ? v : alpha * v;
    case Activation::kTanh:
      return tanh(v);
    case Activation::kSigmoid:
      return 1 / (1 + exp(-v));
    case Activation::kElu:
      return v > 0 ? v : expm1(v);
    case Activation::kSelu:
      return kSeluScale * (v > 0 ? v : kSeluAlpha * expm1(v));
    case Activation::kSoftplus:
      return (v > 0 ? v : 0) + log1p(exp(-fabs(v)));
    case Activation::kSwish:
      return v / (1 + exp(-v));
  }
  return v;
}

template <typename T, int kCount>
__global__ void __launch_bounds__(kBlockThreads) bias_act_kernel(const BiasActProblem p) {
  using F = Compute<T>;
  const auto* const bias = static_cast<const T*>(p.bias);
  for (int64_t i = grid_thread(); i < p.count / kCount; i += grid_threads()) {
    Pack<T, kCount> pack = static_cast<const Pack<T, kCount>*>(p.x)[i];
    const int64_t first_bias = i * kCount / p.bias_step % p.bias_count;
#pragma unroll
    for (int j = 0; j < kCount; ++j) {
      F v = pack.values[j];
      if (bias != nullptr) v += static_cast<F>(bias[first_bias + (p.bias_step == 1 ? j : 0)]);
      pack.values[j] = clamp_to<F>(activate<F>(v, p.activation, p.alpha) * static_cast<F>(p.gain), p.clamp);
    }
    static_cast<Pack<T, kCount>*>(p.y)[i] = pack;
  }
}

}  // namespace

cudaError_t bias_act(const BiasActProblem& problem, cudaStream_t stream) {
  return with_scalar(problem.scalar, [&](auto type) {
    using T = decltype(type);
    constexpr int kCount = kPer16Bytes<T>;
    const int64_t run = problem.bias_step == 1 ? problem.bias_count : problem.bias_step;
    if (aligned16(problem.x) && aligned16(problem.y) && run % kCount == 0) {
      bias_act_kernel<T, kCount><<<grid_for_threads(problem.count / kCount), kBlockThreads, 0, stream>>>(problem);
    } else {
      bias_act_kernel<T, 1><<<grid_for_threads(problem.count), kBlockThreads, 0, stream>>>(problem);
    }
    return cudaGetLastError();
  });
}

}  // namespace gan::ops::cuda
