// Computes  upfirdn2d, for any type, strides, factors and filter.
// Tiling    A task makes up to 64 x 64 outputs of 8 planes, from a copy of the inputs that they depend on.
// Traffic   One read of x, plus the tiles' overlap, and one write of y.
#include <algorithm>
#include <vector>

#include "ops/cpu/memory.h"
#include "ops/cpu/resampler.h"
#include "ops/cpu/scalars.h"
#include "ops/cpu/threads.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cpu {
namespace {

constexpr int kTileSide = 64;

template <typename T>
void run(const detail::Upfirdn2dProblem& p) {
  using Real = RealFor<T>;
  struct Workspace {
    Tile<Real> x, scratch, y;
  };
  const Resampler<Real> resampler(p.filter, p.flip, p.gain, {p.filter.height, p.up_y, p.down_y, p.top},
                                  {p.filter.width, p.up_x, p.down_x, p.left});
  const Tiling tiling(p.y, p.y.c, ceil_div(kTileSide, std::max(p.down_x, p.down_y)));
  prefer_huge_pages(p.y.data, p.y.n * p.y.c * p.y.h * p.y.w * int64_t{sizeof(T)});
  std::vector<Workspace> workspaces(thread_count());
  parallel_for(tiling.count(), [&](int64_t tile, int thread) {
    auto& [x, scratch, y] = workspaces[thread];
    x.template load<T>(p.x, tiling.planes(tile), resampler.inputs(tiling.window(tile)));
    resampler.run(x, tiling.window(tile), scratch, y);
    y.template store<T>(p.y, tiling.planes(tile));
  });
}

}  // namespace

void upfirdn2d(const detail::Upfirdn2dProblem& problem) {
  with_type(problem.scalar, [&]<typename T>() { run<T>(problem); });
}

}  // namespace gan::ops::cpu
