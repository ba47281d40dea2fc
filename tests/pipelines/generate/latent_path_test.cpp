#include "pipelines/generate/latent_path.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "base/numpy_random.h"

namespace gan::generate {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using Floats = std::vector<float>;

TEST(LatentPath, TheSplineIsSciPysPeriodicOne) {
  const LatentPath loop(Floats{0, 1, -2, 4, 3}, Floats{9}, 1, Interpolation::kCubic);
  // CubicSpline(range(6), [0, 1, -2, 4, 3, 0], bc_type="periodic")
  EXPECT_NEAR(loop.at(0, 0.25)[0], 0.24573864, 1e-6);
  EXPECT_NEAR(loop.at(1, 0.5)[0], -0.94318182, 1e-6);
  EXPECT_NEAR(loop.at(2, 0.75)[0], 2.52556818, 1e-6);
  EXPECT_NEAR(loop.at(4, 0.9)[0], 0.04718182, 1e-6);
}

TEST(LatentCircle, KeepsItsDistanceAndItsPace) {
  const Floats centre{1, 2, 3};
  const LatentCircle circle(centre, {3, 0, 0}, {3, 0, 4}, 0.5);
  const auto distance = [](const Floats& a, const Floats& b) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  };
  for (int step = 0; step < 6; ++step) {
    EXPECT_NEAR(distance(circle.at(step / 6.0), centre), 2, 1e-6);
    EXPECT_NEAR(distance(circle.at(step / 6.0), circle.at((step + 1) % 6 / 6.0)), 2, 1e-6);
  }
}

TEST(LatentPath, EveryKindMeetsItsKeyframesAndCloses) {
  NumpyRandom random(1);
  for (const int64_t count : {1, 2, 3, 40}) {
    Floats keyframes(count * 6), centre(6);
    for (Floats* values : {&keyframes, &centre}) std::ranges::generate(*values, [&] { return random.normal(); });
    for (const auto kind : {Interpolation::kCubic, Interpolation::kLinear, Interpolation::kSlerp}) {
      const LatentPath loop(keyframes, centre, 3, kind);
      for (int64_t i = 0; i < count; ++i) {
        EXPECT_EQ(loop.at(i, 0), Floats(keyframes.begin() + i * 6, keyframes.begin() + (i + 1) * 6));
        EXPECT_THAT(loop.at(i, 1 - 1e-7), testing::Pointwise(FloatNear(1e-5), loop.at((i + 1) % count, 0)));
      }
    }
  }
}

TEST(LatentPath, SlerpTurnsEachRowEvenlyAroundTheCentre) {
  // The first row turns by a right angle and grows from 1 to 4. The second passes through the centre.
  const Floats keyframes = {11, 10, 2, 0, 10, 14, -1, 0}, centre = {10, 10, 0, 0};
  EXPECT_THAT(LatentPath(keyframes, centre, 2, Interpolation::kSlerp).at(0, 1.0 / 3),
              testing::Pointwise(FloatNear(1e-5), Floats{10 + std::sqrt(3.0F), 11, 1, 0}));
  EXPECT_THAT(LatentPath(keyframes, centre, 2, Interpolation::kLinear).at(0, 0.25), ElementsAre(10.75, 11, 1.25, 0));
}

TEST(Shuffle, IsNumPys) { EXPECT_THAT(NumpyRandom(3).permutation(10), ElementsAre(5, 4, 1, 2, 9, 6, 7, 0, 3, 8)); }

}  // namespace
}  // namespace gan::generate
