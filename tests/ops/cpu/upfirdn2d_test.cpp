#include "ops/detail/kernels.h"
#include "tests/ops/cpu/filtering.h"

namespace gan::ops::cpu {
namespace {

class Upfirdn2d : public EachScalar {
 protected:
  static void check(const Shape& shape, const TestFilter& filter, const Resampling& in_y, const Resampling& in_x) {
    for (const Layout layout : {Layout::kPlanar, Layout::kChannelsLast, Layout::kSpaced}) {
      const bool flip = layout == Layout::kChannelsLast;
      TestMap x = TestMap::random(GetParam(), shape, layout, 1);
      const TestMap expected = upfirdn2d_by_definition(x, filter, in_y, in_x, flip, 1.7);
      TestMap y(GetParam(), expected.shape(), layout == Layout::kSpaced ? Layout::kPlanar : layout);
      upfirdn2d({GetParam(), x.map(), y.map(), filter.view(), in_x.up, in_y.up, in_x.down, in_y.down, in_x.before,
                 in_y.before, flip, 1.7});
      EXPECT_TRUE(agrees(y, expected, tolerance_for(GetParam()))) << "layout " << static_cast<int>(layout);
    }
  }
};

TEST_P(Upfirdn2d, BlursAcrossTiles) { check({1, 2, 67, 70}, separable_filter(4), {1, 1, 2, 1}, {1, 1, 1, 2}); }

TEST_P(Upfirdn2d, TakesOtherFactorsOnEachAxis) {
  check({2, 5, 9, 13}, full_filter(5, 7), {3, 2, 4, 1}, {2, 5, 0, 6});
  check({2, 5, 9, 13}, separable_filter(8), {1, 3, 4, 1}, {4, 1, 3, 3});
}

TEST_P(Upfirdn2d, CropsWherePaddingIsNegative) {
  check({1, 3, 12, 11}, separable_filter(3), {2, 1, -5, -2}, {3, 2, -4, 3});
}

TEST_P(Upfirdn2d, LeavesZerosBetweenSamplesUnderAShortFilter) {
  check({1, 1, 3, 4}, separable_filter(1), {3, 1, 0, 0}, {4, 1, 1, 0});
}

TEST_P(Upfirdn2d, FillsTilesThatSeeOnlyPadding) {
  check({1, 1, 1, 1}, full_filter(2, 3), {1, 1, 70, 1}, {1, 1, 2, 140});
}

INSTANTIATE_TEST_SUITE_P(Cpu, Upfirdn2d, EachScalar::all(), EachScalar::name);

}  // namespace
}  // namespace gan::ops::cpu
