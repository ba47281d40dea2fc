#include "pipelines/generate/seeds.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "base/text.h"

namespace gan::generate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<uint32_t> expand(std::string_view text) {
  const Seeds seeds(text);
  std::vector<uint32_t> all;
  for (int64_t i = 0; i < seeds.size(); ++i) all.push_back(seeds[i]);
  return all;
}

TEST(Seeds, KeepTheOrderGiven) {
  EXPECT_THAT(expand("7"), ElementsAre(7));
  EXPECT_THAT(expand("9,0,4-6,2-2"), ElementsAre(9, 0, 4, 5, 6, 2));
  EXPECT_THAT(expand("1, 2 , 007"), ElementsAre(1, 2, 7));
}

TEST(Seeds, HoldEverySeedWithoutExpanding) {
  const Seeds all("5,0-4294967295,4294967295");
  EXPECT_EQ(all.size(), int64_t{1} << 32);
  EXPECT_EQ(all[0], 5);
  EXPECT_EQ(all[5], 4);
  EXPECT_EQ(all[6], 6);
  EXPECT_EQ(all[all.size() - 1], 4294967295);
  EXPECT_EQ(Seeds("0-4294967295").size(), int64_t{1} << 32);
}

TEST(Seeds, DropRepeatsHoweverRangesOverlap) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::string> ranges;
    std::vector<uint32_t> expected;
    for (int i = 0; i < 6; ++i) {
      const uint32_t first = random() % 30;
      const uint32_t last = first + random() % 10;
      ranges.push_back(concat(first, "-", last));
      for (uint32_t seed = first; seed <= last; ++seed) {
        if (std::ranges::count(expected, seed) == 0) expected.push_back(seed);
      }
    }
    ASSERT_EQ(expand(join(ranges, ",")), expected) << join(ranges, ",");
  }
}

TEST(Seeds, QuoteTheBadPart) {
  for (const char* bad : {"5-3", "-1", "4294967296", "abc", "1-", "1-2-3", "1.5", "0x10", "1 2"}) {
    EXPECT_THAT([&] { return Seeds(concat("0,", bad)); }, ThrowsMessage<UsageError>(HasSubstr(concat("'", bad, "'"))));
  }
  for (const char* bad : {"", "1,,2", "1,"}) {
    EXPECT_THAT([&] { return Seeds(bad); }, ThrowsMessage<UsageError>(HasSubstr(concat("'", bad, "' has an empty"))));
  }
}

}  // namespace
}  // namespace gan::generate
