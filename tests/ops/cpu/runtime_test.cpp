#include <gmock/gmock.h>

#include <algorithm>
#include <vector>

#include "ops/cpu/threads.h"
#include "tests/ops/cpu/fixtures.h"

namespace gan::ops::cpu {
namespace {

TEST(InstructionSets, TheBestSupportedIsTheDefault) {
  const auto best = std::ranges::find(instruction_sets(), true, &InstructionSet::supported);
  EXPECT_EQ(&best_instruction_set(nullptr), &*best);
  EXPECT_EQ(&best_instruction_set("no such set"), &*best);
}

TEST(InstructionSets, ANameOnlyLowersTheChoice) {
  for (const InstructionSet& set : instruction_sets()) {
    EXPECT_EQ(&best_instruction_set(set.name), set.supported ? &set : &best_instruction_set(nullptr));
  }
}

TEST(InstructionSets, EachIsBuiltAtItsOwnWidth) {
  std::vector<int> lanes;
  for (const InstructionSet& set : instruction_sets()) lanes.push_back(set.kernels->lanes);
  EXPECT_THAT(lanes, testing::ElementsAre(16, 8, 4));
}

TEST(Threads, EachTaskRunsOnceOnAThreadOfLibtorchsCount) {
  for (const int threads : {1, 3}) {
    with_threads(threads, [threads] {
      EXPECT_EQ(thread_count(), threads);
      std::vector<int> runs(100);
      parallel_for(std::ssize(runs), [&](int64_t task, int thread) { runs[task] += thread < threads ? 1 : 100; });
      EXPECT_THAT(runs, testing::Each(1));
    });
  }
}

TEST(Threads, ATaskIsInsideAParallelRegion) {
  with_threads(3, [] { parallel_for(3, [](int64_t /*task*/, int /*thread*/) { EXPECT_EQ(thread_count(), 1); }); });
}

}  // namespace
}  // namespace gan::ops::cpu
