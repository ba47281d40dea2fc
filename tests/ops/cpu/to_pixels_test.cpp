#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "ops/detail/kernels.h"
#include "tests/ops/cpu/fixtures.h"

namespace gan::ops::cpu {
namespace {

constexpr Shape kShape = {3, 24, 5, 23};
constexpr int64_t kChannels = 21;
constexpr int64_t kScaleStride = 5;
constexpr float kOutputScale = 0.75F;

class ToPixels : public EachScalar {
 protected:
  void run(TestMap& x, int colours, float clamp) {
    bytes_.assign(kShape.n * kShape.h * kShape.w * colours, 77);
    to_pixels({GetParam(), x.map(), kChannels, colours, weight_.data(), scale_.data(), kScaleStride, bias_.data(),
               clamp, kOutputScale, bytes_.data(), spoiled_.data()});
  }

  void check(Layout layout, int colours, float clamp) {
    TestMap x = TestMap::random(GetParam(), kShape, layout, 1);
    run(x, colours, clamp);
    for (int64_t i = 0; i < std::ssize(bytes_); ++i) {
      const int64_t o = i % colours;
      const int64_t pixel = i / colours;
      const int64_t n = pixel / (kShape.h * kShape.w);
      double sum = 0;
      for (int64_t c = 0; c < kChannels; ++c) {
        sum += weight_[o * kChannels + c] * x.get(n, c, pixel / kShape.w % kShape.h, pixel % kShape.w);
      }
      const double v = std::clamp<double>(scale_[n * kScaleStride + o] * sum + bias_[o], -clamp, clamp);
      const double level = std::clamp(127.5 * kOutputScale * v + 128, 0.0, 255.0);
      // Truncation takes off less than 1. A level that is within rounding of a whole number may go either way.
      ASSERT_NEAR(bytes_[i], level - 0.5, 0.501) << "byte " << i << " of " << colours << " colours";
    }
    EXPECT_THAT(spoiled_, testing::Each(false));
  }

  const std::array<bool, kShape.n>& spoiled() const { return spoiled_; }

 private:
  std::vector<float> weight_ = random_floats(4 * kChannels, 2);
  std::vector<float> scale_ = random_floats(kShape.n * kScaleStride, 3);
  std::vector<float> bias_ = random_floats(4, 4);
  std::vector<uint8_t> bytes_;
  std::array<bool, kShape.n> spoiled_{};
};

TEST_P(ToPixels, MakesOneToFourColours) {
  for (int colours = 1; colours <= 4; ++colours) check(Layout::kChannelsLast, colours, 256);
}

TEST_P(ToPixels, ClampsInAnyLayout) {
  for (const Layout layout : {Layout::kPlanar, Layout::kChannelsLast, Layout::kSpaced}) check(layout, 3, 0.9F);
}

TEST_P(ToPixels, MarksOnlySamplesWithLiveValuesThatAreNotFinite) {
  TestMap x = TestMap::random(GetParam(), kShape, Layout::kChannelsLast, 1);
  x.set(0, 3, 4, kShape.w - 1, kInfinity);
  x.set(1, kChannels, 2, 2, kNan);
  x.set(2, kChannels - 1, 0, 0, kNan);
  run(x, 3, 256);
  EXPECT_THAT(spoiled(), testing::ElementsAre(true, false, true));
}

INSTANTIATE_TEST_SUITE_P(Cpu, ToPixels, EachScalar::all(), EachScalar::name);

}  // namespace
}  // namespace gan::ops::cpu
