#include "base/text.h"

#include <gmock/gmock.h>

namespace gan {
namespace {

using testing::ElementsAre;

TEST(Text, SplitTrimsPartsAndKeepsEmptyOnes) {
  EXPECT_THAT(split(" a b ,,\tc, ", ','), ElementsAre("a b", "", "c", ""));
  EXPECT_THAT(split("", ','), ElementsAre(""));
}

TEST(Text, JoinPutsTheSeparatorOnlyBetween) {
  EXPECT_EQ(join(std::vector{1, 2, 3}, ", "), "1, 2, 3");
  EXPECT_EQ(join(std::vector<int>(), ", "), "");
}

TEST(Text, FixedRounds) {
  EXPECT_EQ(fixed(1234567.896, 2), "1234567.90");
  EXPECT_EQ(fixed(2.7, 0), "3");
}

}  // namespace
}  // namespace gan
