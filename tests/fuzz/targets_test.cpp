#include "tests/fuzz/targets.h"

#include "tests/checkpoint/samples.h"

namespace gan::fuzz {
namespace {

class FuzzTarget : public testing::TestWithParam<Target> {};

TEST_P(FuzzTarget, OpensItsSeeds) {
  const Seeds seeds = GetParam().seeds();
  ASSERT_FALSE(seeds.empty());
  for (const auto& [name, bytes] : seeds) EXPECT_NO_THROW(GetParam().read(test::in_memory(bytes))) << name;
}

TEST_P(FuzzTarget, OpensSomeMutantsOfEachSeedAndRefusesTheOthers) {
  constexpr int kMutants = 100;
  Mutator mutator(1, [](const std::string& bytes) { return bytes + "0"; });
  for (const auto& [name, bytes] : GetParam().seeds()) {
    int opened = 0;
    for (int i = 0; i < kMutants; ++i) {
      if (accepts(GetParam().read, (mutator.*GetParam().mutate)(bytes))) ++opened;
    }
    EXPECT_GT(opened, 0) << name;
    EXPECT_LT(opened, kMutants) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(, FuzzTarget, testing::ValuesIn(kTargets),
                         [](const auto& test) { return std::string(test.param.name); });

TEST(Accepts, TakesOnlyAClearUserErrorAsARefusal) {
  EXPECT_FALSE(accepts([](const Bytes&) { throw UserError("input: cut short"); }, ""));
  EXPECT_THROW(accepts([](const Bytes&) { throw UserError("cut short"); }, ""), std::logic_error);
  EXPECT_THROW(accepts([](const Bytes&) { throw UserError("input: \x1B[2J"); }, ""), std::logic_error);
  EXPECT_THROW(accepts([](const Bytes&) { throw std::bad_alloc(); }, ""), std::bad_alloc);
}

}  // namespace
}  // namespace gan::fuzz
