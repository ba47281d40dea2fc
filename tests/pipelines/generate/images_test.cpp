// Whole jobs: files, failures and the benchmark's report.
#include "base/files.h"
#include "pipelines/generate/benchmark.h"
#include "tests/pipelines/generate/job_test.h"

namespace gan::test {
namespace {

using testing::HasSubstr;

class Images : public JobTest<generate::ImagesJob> {};

TEST_P(Images, WritesOneFileForEachSeedAndNothingElse) {
  use("sg3_gray.pkl", "1,4294967295,7-8");
  EXPECT_EQ(run(), 0);
  EXPECT_THAT(files(),
              testing::UnorderedElementsAre("seed0001.png", "seed0007.png", "seed0008.png", "seed4294967295.png"));
  const Picture picture = read_png(results.at(0).path);
  EXPECT_EQ(picture.channels, 1);
  EXPECT_LE(compare(picture.pixels, read_png(source_path("tests/data/checkpoints/sg3_gray_seed1.png")).pixels).worst,
            1);
}

TEST_P(Images, KeepTheShapeAndTheChannelsOfAStyleGan2) {
  use("sg2.pkl", "0");
  job.network = folder / "model";
  make_folder(job.network);
  for (const int channels : {1, 4}) {
    const weights::StyleGan2Model model = tiny_stylegan2({weights::Connections::kSkip, 3, 5, channels});
    weights::save_model(model, job.network);
    EXPECT_EQ(run(), 0);
    const Picture picture = read_png(results.at(0).path);
    EXPECT_EQ(picture.channels, channels);
    EXPECT_EQ(picture.height, model.architecture.height());
    EXPECT_EQ(3 * picture.width, 5 * picture.height);
  }
}

TEST_P(Images, OneFileThatFailsDoesNotStopTheOthers) {
  use("sg3_gray.pkl", "0-2");
  std::filesystem::create_directories(job.files.folder / "seed0001.png");
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(results.at(1).error, HasSubstr("seed0001.png: cannot write it"));
  EXPECT_EQ(results.at(2).error, "");
  EXPECT_THAT(files(), testing::SizeIs(3));
}

TEST_P(Images, AFolderThatTakesNoFilesStopsTheJob) {
  use("sg3_gray.pkl", "0-4294967295");
  EXPECT_THAT([&] { generate::render_images(job, {[&](auto) { std::filesystem::remove(job.files.folder); }}); },
              FailsWith("files in a row could not be written", "new folder"));
}

TEST_P(Images, TheModelIsNeverReplaced) {
  use("sg3_gray.pkl", "0");
  const std::string model = read_bytes(job.network);
  job.files.folder = folder.path();
  job.network = folder / "seed0000.png";
  write_bytes(job.network, model);
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(results.at(0).error, HasSubstr("this is the model"));
  EXPECT_TRUE(read_bytes(job.network) == model);
}

TEST_P(Images, ValuesThatAreNotFiniteFailByNameAndWriteNothing) {
  use("sg3_gray.pkl", "5");
  job.request.settings.truncation = 1e300;
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(results.at(0).error, HasSubstr("seed 5 gives values that are not finite"));
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_P(Images, Classes) {
  use("sg3_r_cond.pkl", "0-3");
  EXPECT_THAT([&] { run(); }, FailsWith("sg3_r_cond.pkl", "needs a class", "from 0 to 4"));
  job.request.settings.label = 5;
  EXPECT_THAT([&] { run(); }, FailsWith("has no class 5", "from 0 to 4"));
  job.request.settings.label = generate::RandomClass();
  EXPECT_EQ(run(), 0);
  for (const auto& [seed, label] : {std::pair{0U, 4}, {1U, 3}, {2U, 0}})
    EXPECT_EQ(results.at(seed).key["class"], label);

  use("sg3_gray.pkl", "0");
  EXPECT_THAT(captured_log([&] { run(); }), HasSubstr("--class has no effect"));
  EXPECT_FALSE(results.at(0).key.contains("class"));
}

TEST_P(Images, TheBenchmarkReportsEveryStepAndKeepsNoFiles) {
  use("sg3_t.pkl", "0");
  job.runtime.batch = 2;
  job.runtime.deterministic = false;
  const jobs::BenchmarkReport report = generate::benchmark_images(job, {.iterations = 2, .layers = true});
  EXPECT_EQ(report.precision, on_cpu() ? "fp32" : "fp16");
  EXPECT_EQ(report.batch, 2);
  EXPECT_EQ(report.iterations, 2);
  EXPECT_EQ(report.resolution, 64);
  EXPECT_THAT(
      (std::array{report.ms_per_image, report.ms_per_image_end_to_end, report.peak_memory_mib, report.load_seconds}),
      testing::Each(testing::Gt(0)));
  ASSERT_EQ(report.layers->steps.size(), 3 + 2 * 14U);  // The last filter and ToRGB are one step.
  EXPECT_EQ(report.layers->steps.back().step, "pixels");
  EXPECT_GT(report.layers->steps.back().floor_ms, 0);
  EXPECT_FALSE(std::filesystem::exists(job.files.folder));
}
GAN_ON_EACH_DEVICE(Images);

}  // namespace
}  // namespace gan::test
