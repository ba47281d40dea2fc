#pragma once

#include <array>
#include <span>

#include "checkpoint/array.h"

namespace gan::weights {

inline constexpr std::array<double, 4> kUsualResampleTaps = {1, 3, 3, 1};

/// A StyleGAN2 block's `resample_filter`: the outer product of `taps` with itself, divided by its sum.
checkpoint::Array resample_filter(std::span<const double> taps);

}  // namespace gan::weights
