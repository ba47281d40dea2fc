#include <algorithm>
#include <array>
#include <cmath>

#include "ops/detail/kernels.h"
#include "tests/ops/cpu/fixtures.h"

namespace gan::ops::cpu {
namespace {

using detail::Activation;
using enum detail::Activation;

constexpr std::array kActivations = {kLinear, kRelu, kLRelu, kTanh, kSigmoid, kElu, kSelu, kSoftplus, kSwish};
constexpr double kAlpha = 0.3;
constexpr double kGain = 1.25;

/// The plain formulas, in a type whose range holds e^10000.
long double activated(Activation activation, long double v) {
  switch (activation) {
    case kLinear:
    case kFromResult:
      return v;
    case kRelu:
      return std::max(v, 0.0L);
    case kLRelu:
      return v > 0 ? v : kAlpha * v;
    case kTanh:
      return std::tanh(v);
    case kSigmoid:
      return 1 / (1 + std::exp(-v));
    case kElu:
      return v > 0 ? v : std::exp(v) - 1;
    case kSelu:
      return 1.0507009873554805 * (v > 0 ? v : 1.6732632423543772 * (std::exp(v) - 1));
    case kSoftplus:
      return std::log(1 + std::exp(v));
    case kSwish:
      return v / (1 + std::exp(-v));
  }
  return kNan;
}

class BiasAct : public EachScalar {
 protected:
  static void check(TestMap x, Layout layout, bool biased, Activation activation, double clamp) {
    const Shape shape = x.shape();
    TestMap bias = TestMap::random(GetParam(), {1, shape.c, 1, 1}, Layout::kPlanar, 2);
    TestMap y(GetParam(), shape, layout);
    bias_act({GetParam(), x.data(), biased ? bias.data() : nullptr, y.data(), shape.n * shape.c * shape.h * shape.w,
              x.map().stride_c, shape.c, activation, kAlpha, kGain, clamp});
    TestMap expected(Scalar::kDouble, shape, layout);
    expected.fill([&](int64_t n, int64_t c, int64_t i, int64_t j) {
      const double v = x.get(n, c, i, j) + (biased ? bias.get(0, c, 0, 0) : 0);
      return std::clamp(kGain * static_cast<double>(activated(activation, v)), -clamp, clamp);
    });
    EXPECT_TRUE(agrees(y, expected, tolerance_for(GetParam()))) << "activation " << static_cast<int>(activation);
  }

  static void check_value(double value, double clamp) {
    TestMap x(GetParam(), {1, 1, 1, 19}, Layout::kPlanar);
    x.fill([value](int64_t, int64_t, int64_t, int64_t j) { return j % 2 == 0 ? value : 1; });
    for (const Activation activation : kActivations) check(x, Layout::kPlanar, false, activation, clamp);
  }
};

TEST_P(BiasAct, ComputesEachActivation) {
  const TestMap x = TestMap::random(GetParam(), {2, 3, 5, 7}, Layout::kPlanar, 1);
  for (const Activation activation : kActivations) {
    for (const double clamp : {kInfinity, 0.6}) check(x, Layout::kPlanar, true, activation, clamp);
  }
}

TEST_P(BiasAct, FollowsTheBiasAcrossBlocksAndTasks) {
  for (const Layout layout : {Layout::kPlanar, Layout::kChannelsLast}) {
    check(TestMap::random(GetParam(), {3, 7, 41, 43}, layout, 1), layout, true, kLRelu, kInfinity);
    check(TestMap::random(GetParam(), {2, 1500, 1, 3}, layout, 1), layout, true, kLRelu, kInfinity);
  }
}

TEST_P(BiasAct, DoesNotOverflow) {
  for (const double value : {-10000, -100, 100, 10000}) check_value(value, kInfinity);
}

TEST_P(BiasAct, LetsNanThroughTheClamp) { check_value(kNan, 0.5); }

INSTANTIATE_TEST_SUITE_P(Cpu, BiasAct, EachScalar::all(), EachScalar::name);

}  // namespace
}  // namespace gan::ops::cpu
