// Computes  y = clamp(gain * act(x + bias)).
// Tiling    A task is a run of 32 Ki elements. It goes through a buffer in L1, a block at a time, in three loops that
//           the compiler vectorises: add the bias, activate, then scale, clamp and round.
// Traffic   One read and one write for each element.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "ops/cpu/integers.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/memory.h"
#include "ops/cpu/scalars.h"
#include "ops/cpu/threads.h"

namespace gan::ops::cpu {
namespace {

using detail::Activation;

constexpr int64_t kBlock = 1024;
constexpr int64_t kTask = 32 * kBlock;

/// Adds the bias to `block`, which starts at element `first`.
template <typename T, typename Real>
void add_bias(const detail::BiasActProblem& p, int64_t first, std::span<Real> block) {
  const T* bias = static_cast<const T*>(p.bias);
  int64_t index = first / p.bias_step % p.bias_count;
  int64_t into_step = first % p.bias_step;
  while (!block.empty()) {
    int64_t run = 0;
    if (p.bias_step == 1) {
      run = std::min<int64_t>(std::ssize(block), p.bias_count - index);
      for (int64_t i = 0; i < run; ++i) block[i] += static_cast<Real>(bias[index + i]);
      index = 0;
    } else {
      run = std::min<int64_t>(std::ssize(block), p.bias_step - into_step);
      const auto value = static_cast<Real>(bias[index]);
      for (Real& v : block.first(run)) v += value;
      index = index + 1 == p.bias_count ? 0 : index + 1;
      into_step = 0;
    }
    block = block.subspan(run);
  }
}

template <typename Real>
Real sigmoid(Real v) {
  const Real small = std::exp(-std::abs(v));
  return (v < 0 ? small : 1) / (1 + small);
}

/// Every formula lets NaN through, and takes the exponential only of what is not positive.
template <typename Real>
void activate(Activation activation, Real alpha, std::span<Real> block) {
  constexpr auto kSeluScale = static_cast<Real>(1.0507009873554805);
  constexpr auto kSeluAlpha = static_cast<Real>(1.6732632423543772);
  const auto apply = [block](auto function) { std::ranges::transform(block, block.begin(), function); };
  switch (activation) {
    case Activation::kLinear:
      return;
    case Activation::kRelu:
      return apply([](Real v) { return v < 0 ? 0 : v; });
    case Activation::kLRelu:
      return apply([alpha](Real v) { return v * (v > 0 ? 1 : alpha); });
    case Activation::kTanh:
      return apply([](Real v) { return std::tanh(v); });
    case Activation::kSigmoid:
      return apply([](Real v) { return sigmoid(v); });
    case Activation::kElu:
      return apply([](Real v) { return v > 0 ? v : std::expm1(v); });
    case Activation::kSelu:
      return apply([](Real v) { return kSeluScale * (v > 0 ? v : kSeluAlpha * std::expm1(v)); });
    case Activation::kSoftplus:
      return apply([](Real v) { return std::max<Real>(v, 0) + std::log1p(std::exp(-std::abs(v))); });
    case Activation::kSwish:
      return apply([](Real v) { return v * sigmoid(v); });
  }
}

template <typename T>
void run_block(const detail::BiasActProblem& p, int64_t first) {
  using Real = RealFor<T>;
  std::array<Real, kBlock> buffer;
  const std::span<Real> block(buffer.data(), std::min(kBlock, p.count - first));
  std::copy_n(static_cast<const T*>(p.x) + first, block.size(), block.begin());
  if (p.bias != nullptr) add_bias<T>(p, first, block);
  activate(p.activation, static_cast<Real>(p.alpha), block);
  const auto gain = static_cast<Real>(p.gain);
  const auto clamp = static_cast<Real>(p.clamp);
  std::ranges::transform(block, static_cast<T*>(p.y) + first,
                         [=](Real v) { return static_cast<T>(std::clamp(gain * v, -clamp, clamp)); });
}

}  // namespace

void bias_act(const detail::BiasActProblem& problem) {
  with_type(problem.scalar, [&]<typename T>() {
    prefer_huge_pages(problem.y, problem.count * int64_t{sizeof(T)});
    parallel_for(ceil_div(problem.count, kTask), [&](int64_t task, int /*thread*/) {
      const int64_t end = std::min((task + 1) * kTask, problem.count);
      for (int64_t first = task * kTask; first < end; first += kBlock) run_block<T>(problem, first);
    });
  });
}

}  // namespace gan::ops::cpu
