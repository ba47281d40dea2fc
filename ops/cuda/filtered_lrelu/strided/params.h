// The parameters of the strided filtered_lrelu kernel, and which problems it takes.
#pragma once

#include <optional>

#include "ops/detail/problems.h"

namespace gan::ops::cuda::strided {

/// StyleGAN3's filters have this many taps for each unit of their factor.
constexpr int kTapsPerPhase = 6;
constexpr int kMostTaps = 4 * kTapsPerPhase;
constexpr int kMostTerms = 3;

/// The inputs that `up` consecutive high-rate samples read between them, along either axis and at any phase.
constexpr int kWindow = kTapsPerPhase + 1;

/// In float16 a 2-D filter is cut to the fewest separable terms that keep its relative error on white noise under this,
/// which is about what float16 arithmetic loses anyway.
constexpr double kTermTolerance = 1e-3;

/// A filter as a sum of separable terms. A separable filter on the device stays there.
/// With no terms, it is the 2-D filter in `Params::whole`.
struct Taps {
  const float* on_device;
  float y[kMostTerms][kMostTaps], x[kMostTerms][kMostTaps];
  int count, terms;
  bool flip;
};

/// A map to be upsampled.
struct Source {
  detail::Map map;
  const void* bias;
  Taps taps;
  int left, top;
  float gain;  ///< beyond the square of the factor
};

struct Params {
  Source input, gate;
  detail::Map y;
  Taps down;
  /// A 12x12 filter to correlate with, for float32. Going up it holds the gain, and is moved so that input i of a
  /// window meets high-rate sample m by tap 2 * i + 1 - m.
  float whole[2 * kWindow][2 * kWindow];
  int64_t channels;
  const float *in_scale, *out_scale;
  int64_t in_scale_stride, out_scale_stride;
  float slope, clamp;
  float* sums;
  int strips, bands, band_height;
};

/// The kernel's parameters, or nullopt if the problem's sizes or filters do not suit the kernel. The last four fields
/// are left for the launch.
std::optional<Params> params_of(const detail::FilteredLReluProblem& problem);

}  // namespace gan::ops::cuda::strided
