#include "ops/cuda/walk/params.h"

#include <algorithm>
#include <cstdlib>

#include "ops/detail/separable_terms.h"

namespace gan::ops::cuda::walk {
namespace {

using detail::Filter;
using detail::Map;

/// Rows and columns are counted in 32 bits, and so are the offsets within a step.
constexpr int64_t kLargestSide = 1 << 24;
bool suits(const Map& m) { return std::max({m.h, m.w, m.stride_h, m.stride_w}) < kLargestSide; }

std::optional<Taps> taps_of(const Filter& filter, int factor, bool flip, bool may_cut) {
  if ((factor != 2 && factor != 4) || filter.width != kTapsPerPhase * factor || filter.height != filter.width) {
    return std::nullopt;
  }
  if (!filter.separable && !(may_cut && filter.on_host)) return std::nullopt;
  Taps taps{.on_device = filter.taps, .y = {}, .x = {}, .count = filter.width, .terms = 1, .flip = flip};
  if (!filter.on_host) return taps;

  const std::vector<detail::SeparableTerm> terms = detail::separable_terms(filter, kTermTolerance);
  if (terms.size() > kMostTerms) return std::nullopt;
  taps.on_device = nullptr;
  taps.terms = static_cast<int>(terms.size());
  for (int i = 0; i < taps.terms; ++i) {
    std::ranges::copy(terms[i].y, taps.y[i]);
    std::ranges::copy(terms[i].x, taps.x[i]);
  }
  return taps;
}

std::optional<Source> source_of(const detail::Gate& g, bool may_cut) {
  const std::optional<Taps> taps = taps_of(g.filter, g.up, g.flip, may_cut);
  if (!taps || !suits(g.x) || std::max(std::abs(g.left), std::abs(g.top)) > kLargestSide) return std::nullopt;
  return Source{g.x, g.bias, *taps, static_cast<int>(g.left), static_cast<int>(g.top), static_cast<float>(g.gain)};
}

}  // namespace

std::optional<Params> params_of(const detail::FilteredLReluProblem& p) {
  if (!suits(p.y)) return std::nullopt;
  const bool half = p.scalar == detail::Scalar::kHalf;
  const std::optional<Source> gate = p.gated() ? source_of(p.gate, false) : Source{};
  if (!gate) return std::nullopt;
  // Only the backward pass of a radial filter goes up by a 2-D one.
  const std::optional<Source> input =
      source_of({p.x, p.bias, p.up_filter, p.up, p.left, p.top, p.flip, p.gain}, half && p.gated());
  const std::optional<Taps> down = taps_of(p.down_filter, p.down, p.flip, half);
  if (!input || !down) return std::nullopt;
  return Params{.input = *input,
                .gate = *gate,
                .y = p.y,
                .down = *down,
                .channels = p.channels,
                .in_scale = p.in_scale,
                .out_scale = p.out_scale,
                .in_scale_stride = p.in_scale_stride,
                .out_scale_stride = p.out_scale_stride,
                .slope = static_cast<float>(p.slope),
                .clamp = static_cast<float>(p.clamp),
                .sums = nullptr,
                .strips = 0,
                .bands = 0,
                .band_height = 0};
}

}  // namespace gan::ops::cuda::walk
