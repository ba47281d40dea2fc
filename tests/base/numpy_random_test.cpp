// The expected values are NumPy's.
#include "base/numpy_random.h"

#include <gmock/gmock.h>

namespace gan {
namespace {

TEST(NumpyRandom, NormalsAtBothEndsOfTheSeedRange) {
  NumpyRandom first(0);
  for (const double expected : {1.76405235, 0.40015721, 0.97873798}) EXPECT_NEAR(first.normal(), expected, 1e-8);
  NumpyRandom last(4294967295);
  for (const double expected : {0.6484086742306527, 0.6693235306338161, -1.0805437227474493}) {
    EXPECT_DOUBLE_EQ(last.normal(), expected);
  }
}

TEST(NumpyRandom, StaysInStepOverALongStream) {
  NumpyRandom random(42);
  EXPECT_EQ(random.uniform(), 0.3745401188473625);
  for (int i = 0; i < 1000; ++i) random.normal();
  EXPECT_DOUBLE_EQ(random.normal(), 0.4013436270247898);
}

TEST(NumpyRandom, IntegersBelowACount) {
  NumpyRandom random(7);
  std::vector<uint32_t> drawn;
  for (const uint32_t count : {10U, 1U, 1000U, 8U, 3U, 4294967295U}) drawn.push_back(random.below(count));
  EXPECT_THAT(drawn, testing::ElementsAre(4, 0, 537, 6, 0, 1322904761));
}

}  // namespace
}  // namespace gan
