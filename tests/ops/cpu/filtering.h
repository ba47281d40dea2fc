// upfirdn2d as it is defined, in double precision, and filters to try it with.
#pragma once

#include <vector>

#include "tests/ops/cpu/fixtures.h"

namespace gan::ops::cpu {

struct TestFilter {
  std::vector<float> taps;
  int height, width;
  bool separable;

  detail::Filter view() const { return {taps.data(), height, width, separable, true}; }
};

/// Random taps with no symmetry, so that a wrong flip or phase shows.
TestFilter separable_filter(int taps);
TestFilter full_filter(int height, int width);

/// 12x12, and the same upside down.
TestFilter mirrored_filter();

struct Resampling {
  int up = 1, down = 1;
  int64_t before = 0, after = 0;

  int64_t output_size(int64_t size, int taps) const { return (size * up + before + after - taps) / down + 1; }
};

TestMap upfirdn2d_by_definition(const TestMap& x, const TestFilter& filter, const Resampling& in_y,
                                const Resampling& in_x, bool flip, double gain);

}  // namespace gan::ops::cpu
