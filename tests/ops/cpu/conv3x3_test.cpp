#include "tests/ops/cpu/fixtures.h"

namespace gan::ops::cpu {
namespace {

/// Winograd's transforms magnify rounding errors about tenfold.
constexpr double kTolerance = 1e-5;

TestMap random_map(const Shape& shape, unsigned seed) {
  return TestMap::random(Scalar::kFloat, shape, Layout::kChannelsLast, seed);
}

Shape y_shape(const TestMap& x, const TestMap& weight, int64_t padding) {
  return {x.shape().n, weight.shape().n, x.shape().h + 2 * padding - 2, x.shape().w + 2 * padding - 2};
}

TestMap by_definition(const TestMap& x, const TestMap& weight, int padding) {
  const Shape in = x.shape();
  TestMap y(Scalar::kDouble, y_shape(x, weight, padding), Layout::kPlanar);
  y.fill([&](int64_t n, int64_t o, int64_t i, int64_t j) {
    double sum = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const int64_t row = i + tap / 3 - padding;
      const int64_t column = j + tap % 3 - padding;
      if (row < 0 || row >= in.h || column < 0 || column >= in.w) continue;
      for (int64_t c = 0; c < in.c; ++c) sum += weight.get(o, c, tap / 3, tap % 3) * x.get(n, c, row, column);
    }
    return sum;
  });
  return y;
}

class Conv3x3 : public EachInstructionSet {
 protected:
  static TestMap run(TestMap& x, TestMap& weight, int padding) {
    TestMap y(Scalar::kFloat, y_shape(x, weight, padding), Layout::kChannelsLast);
    conv3x3({Scalar::kFloat, x.map(), y.map(), weight.data(), padding}, kernels());
    return y;
  }

  static void check(const Shape& shape, TestMap weight, int padding) {
    TestMap x = random_map(shape, 1);
    EXPECT_TRUE(agrees(run(x, weight, padding), by_definition(x, weight, padding), kTolerance))
        << shape.c << " to " << weight.shape().n << " channels, padding " << padding;
  }

  static void check(const Shape& shape, int64_t outputs, int padding) {
    check(shape, random_map({outputs, shape.c, 3, 3}, 2), padding);
  }
};

TEST_P(Conv3x3, TakesEachPadding) {
  for (const int padding : {0, 1, 2}) check({2, 17, 11, 13}, 18, padding);
}

TEST_P(Conv3x3, TakesTheSmallestMaps) {
  check({1, 1, 1, 1}, 1, 2);
  check({3, 2, 1, 5}, 3, 1);
  check({1, 3, 3, 3}, 2, 0);
}

TEST_P(Conv3x3, TakesEveryWidthOfTheLastPanel) {
  for (const int64_t outputs : {4, 8, 12, 24, 32, 41, 64, 75, 130}) check({1, 5, 5, 6}, outputs, 1);
}

TEST_P(Conv3x3, StaysAccurateAt512Channels) { check({1, 512, 6, 6}, 16, 1); }

TEST_P(Conv3x3, JoinsBlocksAcrossRowsAndSamples) { check({3, 3, 37, 45}, 2, 2); }

TEST_P(Conv3x3, SkipsChannelsOfPadding) {
  for (const Shape& live : {Shape{19, 21, 3, 3}, Shape{1, 1, 1, 1}, Shape{0, 0, 0, 0}}) {
    TestMap weight = random_map({48, 32, 3, 3}, 2);
    weight.fill([&](int64_t o, int64_t c, int64_t a, int64_t b) {
      return o < live.n && c < live.c && a < live.h && b < live.w ? weight.get(o, c, a, b) : 0;
    });
    check({1, 32, 7, 6}, weight, 2);
  }
}

TEST_P(Conv3x3, GivesTheSameBitsOnAnyNumberOfThreads) {
  TestMap x = random_map({1, 40, 33, 30}, 1);
  TestMap weight = random_map({300, 40, 3, 3}, 2);
  std::vector<std::byte> first;
  with_threads(1, [&] { first = run(x, weight, 2).bytes(); });
  for (const int threads : {3, 16}) with_threads(threads, [&] { EXPECT_TRUE(run(x, weight, 2).bytes() == first); });
}

INSTANTIATE_TEST_SUITE_P(Cpu, Conv3x3, EachInstructionSet::all(), EachInstructionSet::name);

}  // namespace
}  // namespace gan::ops::cpu
