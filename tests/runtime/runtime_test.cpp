#include <ATen/ops/ones.h>

#include "ops/matmul.h"
#include "runtime/float32_fallback.h"
#include "runtime/gpu.h"
#include "runtime/plan.h"
#include "runtime/target.h"
#include "runtime/tuning_cache.h"
#include "tests/support/captured_log.h"
#include "tests/support/files.h"

namespace gan::test {
namespace {

using runtime::Options;
using runtime::Plan;
using testing::HasSubstr;

constexpr int64_t kMiB = 1 << 20;

TEST(Gpu, KnowsTheTuringCardsWithoutTensorCores) {
  for (const char* name : {"NVIDIA GeForce GTX 1660 SUPER", "GeForce GTX 1650 Ti with Max-Q Design", "NVIDIA T500",
                           "NVIDIA T1000 8GB", "Quadro T2000", "NVIDIA GeForce MX450", "NVIDIA GeForce MX550"}) {
    EXPECT_FALSE((runtime::Gpu{name, 75}.has_tensor_cores())) << name;
  }
  for (const char* name :
       {"Tesla T4", "NVIDIA T4G", "NVIDIA GeForce RTX 2060", "Quadro RTX 4000", "NVIDIA TITAN RTX"}) {
    EXPECT_TRUE((runtime::Gpu{name, 75}.has_tensor_cores())) << name;
  }
  EXPECT_TRUE((runtime::Gpu{"NVIDIA GeForce MX570", 86}.has_tensor_cores()));
}

TEST(Float32Fallback, GivesFloat16UpOnlyAfterFourOverflowsInARow) {
  for (const bool deterministic : {false, true}) {
    runtime::Float32Fallback<int> fallback(at::kHalf, deterministic, "model", {});
    for (const bool overflowed : {true, true, true, false, true, true, true}) fallback.count(overflowed);
    EXPECT_FALSE(fallback.for_good());
    for (const bool overflowed : {true, false}) fallback.count(overflowed);
    EXPECT_EQ(fallback.for_good(), !deterministic);
  }
}

Plan plan_at_1024(int64_t pictures, std::optional<int64_t> gpu_mib, const Options& options = {}) {
  return make_plan(options, {pictures, 1024 * 1024, 400 * kMiB},
                   gpu_mib ? std::optional(*gpu_mib * kMiB) : std::nullopt);
}

TEST(Plan, AShortJobSkipsWhatWouldNotPayBack) {
  const Plan plan = plan_at_1024(2, 80000);
  EXPECT_EQ(plan.batch, 2);
  EXPECT_FALSE(plan.graph);
  EXPECT_FALSE(plan.tune || plan.search);
  EXPECT_TRUE(plan.recall);
}

TEST(Plan, ALongJobIsTunedAndCaptured) {
  const Plan plan = plan_at_1024(50000, 80000);
  EXPECT_EQ(plan.batch, 8);
  EXPECT_TRUE(plan.graph);
  EXPECT_TRUE(plan.tune);
  EXPECT_TRUE(plan.search);
  EXPECT_TRUE(plan.pad_batches);
}

TEST(Plan, TheBatchFitsTheFreeMemory) {
  EXPECT_EQ(plan_at_1024(50000, 7000).batch, 4);
  EXPECT_EQ(plan_at_1024(50000, 100).batch, 1);
}

TEST(Plan, TheCpuTakesOnePictureAtATime) {
  const Plan plan = plan_at_1024(50000, std::nullopt);
  EXPECT_EQ(plan.batch, 1);
  EXPECT_FALSE(plan.graph || plan.tune || plan.pad_batches);
}

TEST(Plan, DeterministicDependsOnNeitherTheJobNorTheCache) {
  Options options;
  options.deterministic = true;
  EXPECT_EQ(plan_at_1024(50000, 80000, options).batch, 1);
  options.batch = 6;
  const Plan plan = plan_at_1024(1, 80000, options);
  EXPECT_EQ(plan.batch, 6);
  EXPECT_FALSE(plan.recall);
  EXPECT_EQ(plan_at_1024(50000, std::nullopt, options).batch, 1);
  EXPECT_FALSE(plan_at_1024(50000, 80000, options).tune);
}

TEST(Target, SaysWhichDeviceItChose) {
  std::optional<runtime::Target> target;
  const std::string log = captured_log([&] { target = runtime::choose_target({}); });
  const std::optional<std::string> obstacle = runtime::gpu::why_none();
  EXPECT_EQ(target->device.is_cpu(), obstacle.has_value());
  EXPECT_THAT(log, HasSubstr(obstacle ? "in fp32: " + *obstacle : "Using cuda:0"));
}

TEST(Target, AGpuThatIsAskedForAndAbsentIsAnError) {
  Options options;
  options.device = runtime::DeviceKind::kCuda;
  options.device_index = 99;
  EXPECT_THAT([&] { runtime::choose_target(options); }, FailsWith("--device cuda: ", "--device cpu"));
}

TEST(Target, Fp16OnTheCpuIsNotedAndIgnored) {
  Options options;
  options.device = runtime::DeviceKind::kCpu;
  options.precision = runtime::Precision::kFp16;
  EXPECT_THAT(captured_log([&] { EXPECT_STREQ(runtime::choose_target(options).precision(), "fp32"); }),
              HasSubstr("fp16 has no effect"));
}

class TuningCache : public testing::Test {
 protected:
  std::optional<std::string> find(const std::string& key) const {
    return runtime::TuningCache(file).find(c10::kCPU, key);
  }
  void keep(const std::string& key, const std::string& form) const {
    runtime::TuningCache(file).keep(c10::kCPU, key, form);
  }

  TempDir folder;
  std::filesystem::path file = folder / "new/tuning.json";
};

TEST_F(TuningCache, KeepsEveryChoiceBetweenRuns) {
  EXPECT_EQ(find("a"), std::nullopt);
  keep("a", "padded");
  keep("b", "plain");
  EXPECT_EQ(find("a"), "padded");
  EXPECT_EQ(find("b"), "plain");
}

TEST_F(TuningCache, KeepsTheChoicesOfThePublicProducts) {
  ops::tuning::shared_tuner().set_store(std::make_shared<runtime::TuningCache>(file));
  ops::mm(at::ones({5, 7}), at::ones({7, 3}));
  ops::tuning::shared_tuner().set_store(nullptr);
  EXPECT_THAT(read_bytes(file), HasSubstr("mm Float [5, 7]"));
}

TEST_F(TuningCache, AStaleOrDamagedFileIsAnEmptyOne) {
  keep("a", "padded");
  const std::string good = read_bytes(file);
  std::string stale = good;
  stale.replace(stale.find("libtorch"), 8, "oldtorch");
  for (const std::string& bad : {stale, good.substr(0, 20), std::string(), std::string("[1]"),
                                 std::string("{\"x\":{\"a\":7}}"), std::string(100000, '[')}) {
    write_bytes(file, bad);
    EXPECT_EQ(find("a"), std::nullopt);
    keep("a", "plain");
    EXPECT_EQ(find("a"), "plain");
  }
}

TEST_F(TuningCache, OneThatCannotBeWrittenIsSkipped) {
  write_bytes(folder / "new", "a file where the folder would be");
  keep("a", "padded");
  EXPECT_EQ(find("a"), std::nullopt);
}

}  // namespace
}  // namespace gan::test
