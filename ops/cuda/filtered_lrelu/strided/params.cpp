#include "ops/cuda/filtered_lrelu/strided/params.h"

#include <algorithm>
#include <cstdlib>

#include "ops/detail/separable_terms.h"

namespace gan::ops::cuda::strided {
namespace {

using detail::Filter;
using detail::Map;

/// Rows and columns are counted in 32 bits, and so are the offsets within a step.
constexpr int64_t kLargestSide = 1 << 24;
bool suits(const Map& m) { return std::max({m.h, m.w, m.stride_h, m.stride_w}) < kLargestSide; }

/// What to do with a 2-D filter: refuse it, cut it into separable terms, or apply it whole.
enum class Radial { kRefuse, kCut, kKeepWhole };

std::optional<Taps> taps_of(const Filter& filter, int factor, bool flip, Radial radial) {
  if ((factor != 2 && factor != 4) || filter.width != kTapsPerPhase * factor || filter.height != filter.width) {
    return std::nullopt;
  }
  if (!filter.separable && (radial == Radial::kRefuse || !filter.on_host || factor != 2)) return std::nullopt;
  Taps taps{.on_device = filter.taps, .y = {}, .x = {}, .count = filter.width, .terms = 1, .flip = flip};
  if (!filter.separable && radial == Radial::kKeepWhole) taps.terms = 0;
  if (!filter.on_host || taps.terms == 0) return taps;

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

std::optional<Source> source_of(const detail::Gate& g, Radial radial) {
  const std::optional<Taps> taps = taps_of(g.filter, g.up, g.flip, radial);
  if (!taps || !suits(g.x) || std::max(std::abs(g.left), std::abs(g.top)) > kLargestSide) return std::nullopt;
  return Source{g.x, g.bias, *taps, static_cast<int>(g.left), static_cast<int>(g.top), static_cast<float>(g.gain)};
}

void keep_whole(const Filter& filter, bool flip, int64_t first_row, int64_t first_column, double gain, Params& params) {
  const int count = filter.height * filter.width;
  for (int i = 0; i < count; ++i) {
    params.whole[first_row + i / filter.width][first_column + i % filter.width] =
        static_cast<float>(gain * filter.taps[flip ? i : count - 1 - i]);
  }
}

}  // namespace

std::optional<Params> params_of(const detail::FilteredLReluProblem& p) {
  if (!suits(p.y)) return std::nullopt;
  const Radial radial = p.scalar == detail::Scalar::kHalf ? Radial::kCut : Radial::kKeepWhole;
  const std::optional<Source> gate = p.gated() ? source_of(p.gate, Radial::kRefuse) : Source{};
  if (!gate) return std::nullopt;
  // Only the backward pass of a radial filter goes up by a 2-D one.
  const std::optional<Source> input =
      source_of({p.x, p.bias, p.up_filter, p.up, p.left, p.top, p.flip, p.gain}, p.gated() ? radial : Radial::kRefuse);
  const std::optional<Taps> down = taps_of(p.down_filter, p.down, p.flip, radial);
  if (!input || !down) return std::nullopt;
  Params params{.input = *input,
                .gate = *gate,
                .y = p.y,
                .down = *down,
                .whole = {},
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
  if (down->terms == 0) keep_whole(p.down_filter, p.flip, 0, 0, 1, params);
  if (input->taps.terms == 0) keep_whole(p.up_filter, p.flip, 1 - (p.top & 1), 1 - (p.left & 1), 4 * p.gain, params);
  return params;
}

}  // namespace gan::ops::cuda::strided
