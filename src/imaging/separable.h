// What resizing and blurring share: each output is a weighted sum along one axis and then along the other.
#pragma once

#include <functional>
#include <vector>

#include "imaging/pixels.h"

namespace gan::imaging {

struct Tap {
  int64_t index;
  double weight;
};

/// Gives the taps of output `index` along an axis that goes from `inputs` to `outputs` pixels. The weights are then
/// scaled to a sum of 1.
using TapsOf = std::function<std::vector<Tap>(int64_t index, int64_t inputs, int64_t outputs)>;

/// Filters `picture` to `size` along both axes, as small matrix products in float32, a strip at a time, so that no
/// whole picture is held in floats.
at::Tensor filter_separably(const at::Tensor& picture, Size size, const TapsOf& taps_of);

}  // namespace gan::imaging
