// Turns filtered_lrelu's filters and gain into the float16 taps of the NHWC kernel.
#pragma once

#include <cuda_fp16.h>

#include <optional>

#include "ops/detail/problems.h"

namespace gan::ops::cuda::nhwc {

/// StyleGAN3's filters have this many taps for each unit of their factor.
constexpr int kTapsPerPhase = 6;
constexpr int kDownTaps = 2 * kTapsPerPhase;
/// The most separable terms of a 2-D down filter that the kernel is compiled for.
constexpr int kMostTerms = 3;

/// A 2-D filter is cut to the fewest separable terms that keep its relative error on white noise under this. The error
/// on a feature map is several times less, as its low frequencies dominate and the terms are scaled to keep a flat
/// map's level.
constexpr double kTermTolerance = 1e-2;

/// Taps to correlate with, one for each lane of a warp, and zero past the filter's end.
struct TapRow {
  __half taps[32];
};

struct FilterTaps {
  TapRow up_y, up_x, down_y[kMostTerms], down_x[kMostTerms];
  int terms;
  /// gain * lrelu(t) is a multiple of t + fold * |t|, and that multiple is in `up_x`.
  __half2 fold, clamp;
  __half harmless;  ///< no input up to this magnitude can reach the clamp
};

/// The problem's taps in float16, or nullopt if its factors, filters or activation do not suit the kernel.
std::optional<FilterTaps> filter_taps(const detail::FilteredLReluProblem& problem);

}  // namespace gan::ops::cuda::nhwc
