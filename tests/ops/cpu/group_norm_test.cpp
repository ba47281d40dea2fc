#include <cmath>

#include "tests/ops/cpu/fixtures.h"

namespace gan::ops::cpu {
namespace {

class GroupNorm : public EachInstructionSet {
 protected:
  static constexpr int64_t kChannels = 48;
  static constexpr double kEps = 1e-6;

  TestMap run(TestMap& x, int64_t groups, bool silu) const {
    TestMap y(Scalar::kFloat, x.shape(), Layout::kChannelsLast);
    group_norm({Scalar::kFloat, x.map(), y.map(), weight_.data(), bias_.data(), input_bias_.data(), groups, kEps, silu},
               kernels());
    return y;
  }

  TestMap by_definition(const TestMap& x, int64_t groups, bool silu) const {
    const auto [n, c, h, w] = x.shape();
    const int64_t count = c / groups * h * w;
    std::vector<double> means(n * groups), variances(n * groups);
    const auto group_of = [&](int64_t sample, int64_t channel) {
      return sample * groups + channel / (kChannels / groups);
    };
    const auto centred = [&](int64_t sample, int64_t channel, int64_t row, int64_t column) {
      return x.get(sample, channel, row, column) + input_bias_[channel] - means[group_of(sample, channel)];
    };
    TestMap y(Scalar::kDouble, x.shape(), Layout::kPlanar);
    y.fill([&](auto sample, auto channel, auto... place) {
      return means[group_of(sample, channel)] += (x.get(sample, channel, place...) + input_bias_[channel]) / count;
    });
    y.fill([&](auto sample, auto channel, auto... place) {
      return variances[group_of(sample, channel)] += std::pow(centred(sample, channel, place...), 2) / count;
    });
    y.fill([&](auto sample, auto channel, auto... place) {
      const double v = weight_[channel] * centred(sample, channel, place...) /
                           std::sqrt(variances[group_of(sample, channel)] + kEps) +
                       bias_[channel];
      return silu ? v / (1 + std::exp(-v)) : v;
    });
    return y;
  }

  std::vector<float> weight_ = random_floats(kChannels, 1), bias_ = random_floats(kChannels, 2);
  std::vector<float> input_bias_ = random_floats(kChannels, 3);
};

TEST_P(GroupNorm, MatchesTheDefinitionOnAnyNumberOfThreads) {
  for (const auto& [height, groups] : {std::pair(1, 1), {2, 48}, {37, 16}}) {
    TestMap x = TestMap::random(Scalar::kFloat, {2, kChannels, height, 61}, Layout::kChannelsLast, 4);
    for (const bool silu : {false, true}) {
      const TestMap y = run(x, groups, silu);
      EXPECT_TRUE(agrees(y, by_definition(x, groups, silu), 1e-6));
      with_threads(3, [&] { EXPECT_EQ(run(x, groups, silu).bytes(), y.bytes()); });
    }
  }
}

TEST_P(GroupNorm, KeepsItsPrecisionFarFromZeroAndPassesOnNan) {
  TestMap x = TestMap::random(Scalar::kFloat, {2, kChannels, 9, 9}, Layout::kChannelsLast, 5);
  x.fill([&](auto... place) { return x.get(place...) + 1e4; });
  x.set(1, 7, 3, 3, kNan);
  for (float& weight : weight_) weight *= 100;
  EXPECT_TRUE(agrees(run(x, 12, true), by_definition(x, 12, true), 1e-6));
}

INSTANTIATE_TEST_SUITE_P(, GroupNorm, EachInstructionSet::all(), EachInstructionSet::name);

}  // namespace
}  // namespace gan::ops::cpu
