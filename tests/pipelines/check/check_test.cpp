#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "cli/check_report.h"
#include "ops/reference.h"
#include "pipelines/check/cases.h"
#include "tests/support/captured_log.h"
#include "tests/support/devices.h"

namespace gan::test {
namespace {

class Check : public OnDevice {
 protected:
  /// Compares a stand-in for a kernel, which does `spoil` to a result that is otherwise right.
  static check::Comparison spoiled_by(const std::function<void(at::Tensor&)>& spoil) {
    const auto run = [&](check::Draw& draw) {
      std::vector results{draw.map({2, 8, 45, 67}), draw.map({9})};
      if (!ops::ReferenceScope::active()) spoil(results[0]);
      return results;
    };
    return check::compare({"stand_in", "spoiled", run}, device(), at::kHalf, at::MemoryFormat::ChannelsLast);
  }
};

TEST_P(Check, EveryKernelAgreesWithItsDecomposition) {
  runtime::Options options;
  options.device = on_cpu() ? runtime::DeviceKind::kCpu : runtime::DeviceKind::kCuda;
  const check::Report report = check::check_kernels(options);
  std::set<std::string> operators;
  for (const check::Comparison& one : report.comparisons) {
    EXPECT_TRUE(one.passed()) << one.op << " " << one.call << " " << one.type << ": " << one.difference << one.error;
    operators.insert(one.op);
  }
  EXPECT_EQ(operators.size(), 24);
}

TEST_P(Check, OneWrongValueANanOrAnErrorFails) {
  EXPECT_TRUE(spoiled_by([](at::Tensor&) {}).passed());
  EXPECT_FALSE(spoiled_by([](at::Tensor& y) { y[1][7][44][66].add_(0.1); }).passed());
  EXPECT_FALSE(spoiled_by([](at::Tensor& y) { y[0][0][0][0].fill_(NAN); }).passed());
  EXPECT_FALSE(spoiled_by([](at::Tensor& y) { y = y[0]; }).passed());
  EXPECT_EQ(spoiled_by([](at::Tensor&) { TORCH_CHECK(false, "no kernel image\nand more"); }).error, "no kernel image");
}

TEST_P(Check, WhatDiffersIsNamedAndGivesStatusOne) {
  const check::Report report{"cuda:0", "a card", {spoiled_by([](at::Tensor& y) { y.neg_(); })}};
  EXPECT_THAT(captured_log([&] { EXPECT_EQ(cli::report_check(report, {}), 1); }),
              testing::HasSubstr("stand_in (spoiled, float16, channels-last): it differs from its decomposition by 2"));
}
GAN_ON_EACH_DEVICE(Check);

}  // namespace
}  // namespace gan::test
