// Computes  filtered_lrelu or its gradient, for any type, strides, factors and filters.
// Tiling    A task makes one tile of 8 planes. Of the upsampled map it holds only what that tile depends on: about
//           64 x 64 pixels and the down filter's margin.
// Traffic   One read of x, plus the tiles' overlap, and one write of y.
#include "ops/cpu/filtered_lrelu_generic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "ops/cpu/resampler.h"
#include "ops/cpu/scalars.h"
#include "ops/cpu/threads.h"

namespace gan::ops::cpu {
namespace {

using detail::FilteredLReluProblem;

constexpr int kUpsampledSide = 64;

/// The scales and the bias of each plane of a tile.
template <typename Real>
struct Modulation {
  std::array<Real, kTilePlanes> in_scale{}, bias{}, out_scale{};
};

template <typename T>
Modulation<RealFor<T>> modulation_of(const FilteredLReluProblem& p, const Planes& planes) {
  Modulation<RealFor<T>> m;
  for (int lane = 0; lane < planes.range.size(); ++lane) {
    const int64_t n = planes.sample(lane);
    const int64_t c = planes.channel(lane);
    m.in_scale[lane] = p.in_scale != nullptr ? p.in_scale[n * p.in_scale_stride + c] : 1;
    m.out_scale[lane] = p.out_scale != nullptr ? p.out_scale[n * p.out_scale_stride + c] : 1;
    if (p.bias != nullptr) m.bias[lane] = static_cast<const T*>(p.bias)[c];
  }
  return m;
}

template <typename Real, typename Function>
void transform(Tile<Real>& tile, Function function) {
  for (auto& pixel : tile.pixels()) {
    for (int lane = 0; lane < kTilePlanes; ++lane) pixel[lane] = function(pixel[lane], lane);
  }
}

/// Multiplies a tile of the high-rate map by the activation's slopes at the gate.
template <typename T>
class Gating {
 public:
  using Real = RealFor<T>;
  struct Workspace {
    Tile<Real> x, scratch, gate;
  };

  explicit Gating(const FilteredLReluProblem& p)
      : gate_(p.gate),
        up_(gate_.filter, gate_.flip, gate_.gain * gate_.up * gate_.up, {gate_.filter.height, gate_.up, 1, gate_.top},
            {gate_.filter.width, gate_.up, 1, gate_.left}),
        slope_(p.slope),
        clamp_(p.clamp) {}

  void apply(const Planes& planes, Tile<Real>& high, Workspace& workspace) const {
    auto& [x, scratch, gate] = workspace;
    std::array<Real, kTilePlanes> bias{};
    for (int lane = 0; lane < planes.range.size() && gate_.bias != nullptr; ++lane) {
      bias[lane] = static_cast<const T*>(gate_.bias)[planes.channel(lane)];
    }
    x.template load<T>(gate_.x, planes, up_.inputs(high.window()));
    transform(x, [bias](Real v, int lane) { return v + bias[lane]; });
    up_.run(x, high.window(), scratch, gate);
    transform(gate, [slope = slope_, clamp = clamp_](Real v, int /*lane*/) {
      const Real factor = v > 0 ? 1 : slope;
      return std::abs(v * factor) > clamp ? 0 : factor;
    });
    for (size_t i = 0; i < gate.pixels().size(); ++i) {
      for (int lane = 0; lane < kTilePlanes; ++lane) high.pixels()[i][lane] *= gate.pixels()[i][lane];
    }
  }

 private:
  const detail::Gate& gate_;
  Resampler<Real> up_;
  Real slope_, clamp_;
};

template <typename T>
void zero_spare_channels(const detail::Map& y, int64_t channels) {
  if (channels == y.c) return;
  parallel_for(y.n * y.h, [&](int64_t task, int /*thread*/) {
    T* row = static_cast<T*>(y.data) + task / y.h * y.stride_n + task % y.h * y.stride_h;
    for (int64_t c = channels; c < y.c; ++c) {
      for (int64_t column = 0; column < y.w; ++column) row[c * y.stride_c + column * y.stride_w] = T(0);
    }
  });
}

template <typename T>
void run(const FilteredLReluProblem& p) {
  using Real = RealFor<T>;
  struct Workspace {
    Tile<Real> x, scratch, upsampled, y;
    Gating<T>::Workspace for_gate;
  };
  const Resampler<Real> up(p.up_filter, p.flip, p.gain * p.up * p.up, {p.up_filter.height, p.up, 1, p.top},
                           {p.up_filter.width, p.up, 1, p.left});
  const Resampler<Real> down(p.down_filter, p.flip, 1, {p.down_filter.height, 1, p.down, 0},
                             {p.down_filter.width, 1, p.down, 0});
  const auto gating = p.gated() ? std::optional<Gating<T>>(p) : std::nullopt;
  const auto slope = static_cast<Real>(p.slope);
  const auto clamp = static_cast<Real>(p.clamp);
  const Tiling tiling(p.y, p.channels, ceil_div(kUpsampledSide, p.down));
  std::vector<Workspace> workspaces(thread_count());
  parallel_for(tiling.count(), [&](int64_t tile, int thread) {
    auto& [x, scratch, upsampled, y, for_gate] = workspaces[thread];
    const Planes planes = tiling.planes(tile);
    const Window outputs = tiling.window(tile);
    const Modulation<Real> m = modulation_of<T>(p, planes);
    x.template load<T>(p.x, planes, up.inputs(down.inputs(outputs)));
    transform(x, [m](Real v, int lane) { return v * m.in_scale[lane] + m.bias[lane]; });
    up.run(x, down.inputs(outputs), scratch, upsampled);
    if (gating) {
      gating->apply(planes, upsampled, for_gate);
    } else {
      transform(upsampled, [=](Real v, int /*lane*/) { return std::clamp(v * (v > 0 ? 1 : slope), -clamp, clamp); });
    }
    down.run(upsampled, outputs, scratch, y);
    transform(y, [m](Real v, int lane) { return v * m.out_scale[lane]; });
    y.template store<T>(p.y, planes);
  });
  zero_spare_channels<T>(p.y, p.channels);
}

}  // namespace

void filtered_lrelu_generic(const FilteredLReluProblem& problem) {
  with_type(problem.scalar, [&]<typename T>() { run<T>(problem); });
}

}  // namespace gan::ops::cpu
