// Computes  y = clamp(gain * act(x + bias)), or its first or second derivative times what comes from upstream.
// Tiling    A task is a run of 32 Ki elements. It goes through buffers in L1, a block at a time, in loops that the
//           compiler vectorises: widen, add the bias, activate, round.
// Traffic   One read of each input and one write for each element.
#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "ops/cpu/integers.h"
#include "ops/cpu/memory.h"
#include "ops/cpu/scalars.h"
#include "ops/cpu/threads.h"
#include "ops/detail/activation.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cpu {
namespace {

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

template <int kOrder, typename Real>
void activate(const detail::BiasActProblem& p, std::span<Real> block, const Real* upstream) {
  detail::with_activation(p.activation, [&](auto activation) {
    const auto element = detail::element_of<Real>(p);
    for (size_t i = 0; i < block.size(); ++i) {
      block[i] = element.template at<activation(), kOrder>(block[i], kOrder > 0 ? upstream[i] : 1);
    }
  });
}

template <typename T>
void run_block(const detail::BiasActProblem& p, int64_t first) {
  using Real = RealFor<T>;
  std::array<Real, kBlock> buffer;
  std::array<Real, kBlock> upstream;
  const std::span<Real> block(buffer.data(), std::min(kBlock, p.count - first));
  const auto from = [first](const void* data) { return static_cast<const T*>(data) + first; };
  std::copy_n(from(p.x), block.size(), block.begin());
  if (p.bias != nullptr) add_bias<T>(p, first, block);
  if (p.order() == 0) {
    activate<0>(p, block, upstream.data());
  } else if (p.order() == 1) {
    std::copy_n(from(p.dy), block.size(), upstream.begin());
    activate<1>(p, block, upstream.data());
  } else {
    std::transform(from(p.dy), from(p.dy) + block.size(), from(p.dy2), upstream.begin(), std::multiplies<Real>());
    activate<2>(p, block, upstream.data());
  }
  std::ranges::transform(block, static_cast<T*>(p.y) + first, [](Real v) { return static_cast<T>(v); });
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
