#include "ops/cuda/walk/filtered_lrelu.h"
#include "ops/cuda/walk/half_filter.cuh"
#include "ops/cuda/walk/kernel.cuh"

namespace gan::ops::cuda::walk {

std::optional<cudaError_t> filter_halves(const detail::FilteredLReluProblem& problem, cudaStream_t stream) {
  const std::optional<Params> p = problem.scalar == Scalar::kHalf ? params_of(problem) : std::nullopt;
  if (!p) return std::nullopt;
  return with_chain(problem, [&](auto chain) -> std::optional<cudaError_t> {
    using Chain = decltype(chain);
    const bool radial_up = p->input.taps.terms > 1;
    const bool radial_down = p->down.terms > 1;
    if (!radial_up && !radial_down) return launch<__half, HalfFilter<Chain, 1, 1>>(*p, problem.sums, stream);
    if constexpr (Chain::kDown == 2) {
      if (!radial_up) return launch<__half, HalfFilter<Chain, 1, kMostTerms>>(*p, problem.sums, stream);
    }
    if constexpr (Chain::kGated && Chain::kUp == 2) {
      if (!radial_down) return launch<__half, HalfFilter<Chain, kMostTerms, 1>>(*p, problem.sums, stream);
    }
    return std::nullopt;
  });
}

}  // namespace gan::ops::cuda::walk
