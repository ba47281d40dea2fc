// Computes  upfirdn2d for any factors and filter, in at least float32. The upsampled map is never formed.
// Tiling    A thread makes one output, in the order of memory, so a warp's reads are adjacent in either layout.
// Traffic   One read and one write from device memory; the taps' overlap is served by the caches.
#include "ops/cuda/common/resample.cuh"
#include "ops/cuda/upfirdn2d/short_filters.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cuda {
namespace {

struct Params {
  detail::Upfirdn2dProblem problem;
  FilterArgument filter;
};

template <typename T>
__global__ void __launch_bounds__(kBlockThreads) upfirdn2d_kernel(const __grid_constant__ Params params) {
  using F = Compute<T>;
  const detail::Upfirdn2dProblem& p = params.problem;
  for (int64_t i = grid_thread(); i < p.y.n * p.y.c * p.y.h * p.y.w; i += grid_threads()) {
    const Position at = position_of(p.y, i);
    const auto read = [&](int64_t y, int64_t x) {
      return contains(p.x, y, x) ? static_cast<F>(element<const T>(p.x, at.n, at.c, y, x)) : F{0};
    };
    const F sum = resample<F>(params.filter, at.y * p.down_y - p.top, at.x * p.down_x - p.left, p.up_y, p.up_x, read);
    static_cast<T*>(p.y.data)[i] = sum * static_cast<F>(p.gain);
  }
}

}  // namespace

cudaError_t upfirdn2d(const detail::Upfirdn2dProblem& problem, cudaStream_t stream) {
  if (const auto status = upfirdn2d_short(problem, stream)) return *status;
  const Map& y = problem.y;
  return with_scalar(problem.scalar, [&](auto type) {
    upfirdn2d_kernel<decltype(type)><<<grid_for_threads(y.n * y.c * y.h * y.w), kBlockThreads, 0, stream>>>(
        Params{problem, {problem.filter, problem.flip}});
    return cudaGetLastError();
  });
}

}  // namespace gan::ops::cuda
