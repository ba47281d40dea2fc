// Low-pass filters by the window method, with a Kaiser window. Their taps sum to 1.
#pragma once

#include <cstdint>

#include "checkpoint/array.h"

namespace gan::presets {

/// The specification of a low-pass filter. Its three frequencies are in the same unit.
struct LowPass {
  int64_t taps;  ///< at least 2
  double cutoff;
  double half_width;  ///< half the width of the transition band
  double sampling_rate;
};

/// A windowed sinc, [taps].
checkpoint::Array separable_filter(const LowPass& low_pass);

/// A windowed jinc, [taps, taps], which is radially symmetric.
checkpoint::Array radial_filter(const LowPass& low_pass);

}  // namespace gan::presets
