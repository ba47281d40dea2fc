#include "media/video.h"

#include <sys/stat.h>

#include <future>

#include "base/process.h"
#include "base/text.h"
#include "pipelines/generate/benchmark.h"
#include "tests/pipelines/generate/job_test.h"

namespace gan::test {
namespace {

using generate::Interpolation;
using testing::ElementsAre;
using testing::HasSubstr;

class Video : public JobTest<generate::VideoJob> {
 protected:
  Video() {
    job.output = job.files.folder;
    job.frames_between = 2;
  }

  std::vector<uint8_t> frame(int number) const { return pixels("frame" + padded(number, 6) + ".png"); }
};

TEST_P(Video, EachKeyframeEqualsItsStill) {
  job.request.settings = {.truncation = 0.7, .label = generate::RandomClass(), .rotate = 20};
  for (const char* checkpoint : {"sg3_r_cond.pkl", "sg2_ada_cond.pkl"}) {
    use(checkpoint, "5,9");
    for (const auto interpolation : {Interpolation::kCubic, Interpolation::kLinear, Interpolation::kSlerp}) {
      job.interpolation = interpolation;
      ASSERT_EQ(run(), 0);
      EXPECT_EQ(files().size(), 4U);
      EXPECT_TRUE(frame(0) == still(5) && frame(2) == still(9));
      EXPECT_GT(compare(frame(0), frame(1)).worst, 10);
      EXPECT_LE(compare(frame(1), frame(3)).worst, 1) << "the way back is the way there";
    }
  }
}

TEST_P(Video, CellsOwnRunsOfTheRepeatedAndShuffledList) {
  use("", "10-13");
  use_tiny();
  job.grid = {1, 2};
  job.keyframes = 5;
  job.frames_between = 1;
  job.shuffle_seed = 3;
  ASSERT_EQ(run(), 0);
  for (int place = 0; const int entry : {5, 4, 1, 2, 9, 6, 7, 0, 3, 8}) {
    EXPECT_TRUE(cell_of(read_png(results.at(place % 5).path), job.grid, 0, place / 5) == still(10 + entry % 4))
        << place;
    ++place;
  }
  job.keyframes.reset();
  job.grid = {3, 1};
  EXPECT_THAT([&] { run(); }, FailsWith("4 keyframes", "3 cells", "--num-keyframes"));
}

TEST_P(Video, StabilisingPinsTheRowThatMovesTheInput) {
  use("sg3_t.pkl", "1,2");
  job.stabilise = true;
  ASSERT_EQ(run(), 0);
  EXPECT_GT(compare(frame(2), still(2)).worst, 3);
  job.request.settings = {.truncation = 0, .truncation_cutoff = 1};
  EXPECT_TRUE(frame(2) == still(2));

  use("sg2.pkl", "1,2");
  EXPECT_THAT(captured_log([&] { run(); }), HasSubstr("--stabilize-video has no effect"));
}

TEST_P(Video, FramesAreShardedAndResumed) {
  use("", "1-3");
  use_tiny();
  job.files.shard = {1, 4};
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(files(), ElementsAre("frame000001.png", "frame000005.png"));
  job.files.shard = {};
  job.files.resume = true;
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(skipped(), ElementsAre(false, true, false, false, false, true));
  job.interpolation = Interpolation::kLinear;
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(skipped(), testing::Each(false));
}

TEST_P(Video, EveryKindOfFileHoldsTheFrames) {
  if (!find_program("ffmpeg") || !find_program("ffprobe")) GTEST_SKIP() << "no ffmpeg on the PATH";
  job.request.seeds = generate::Seeds("0-1");
  job.fps = 25;
  ASSERT_EQ(run(), 0);
  for (const char* name : {"a.mp4", "a.mov", "a.mkv", "a.webm", "a.gif"}) {
    job.output = folder / "videos" / name;
    const generate::VideoResult result = generate::render_video(job);
    EXPECT_GT(result.pace.value().network, 0);
    media::VideoReader reader(job.output);
    int count = 0;
    while (const auto decoded = reader.next()) EXPECT_GT(compare(decoded->samples, frame(count++)).psnr, 28) << name;
    EXPECT_EQ(count, 4) << name;
    EXPECT_EQ(jobs::read_provenance(job.output).value().provenance["fps"], 25) << name;
    Process probe(*find_program("ffprobe"), {"-v", "warning", job.output}, Process::Pipe::kFromOutput);
    EXPECT_EQ(probe.wait().last_words, "") << name;
  }
  EXPECT_EQ(names_in(folder / "videos").size(), 5U);
}

TEST_P(Video, AHeldFrameIsItsResizedStillWhenItReachesTheEncoder) {
  if (!find_program("ffmpeg") || !find_program("ffprobe")) GTEST_SKIP() << "no ffmpeg on the PATH";
  use("sg3_t.pkl", "1,2");
  job.runtime.deterministic = false;
  job.request.settings.finishing.size = {48, 27};
  job.duration = 1;
  job.hold = 0.2;
  job.eases = true;
  job.fps = 10;
  job.codec.name = "ffv1";
  job.output = folder / "lossless.mkv";
  run();
  media::VideoReader reader(job.output);
  const std::array stills{still(1), still(2)};
  for (int number = 0; number < 10; ++number) {
    EXPECT_EQ(compare(reader.next().value().samples, stills.at(number / 5)).worst <= 1, number % 5 <= 2) << number;
  }
  EXPECT_FALSE(reader.next());
}

TEST_P(Video, KeepsAnotherProgramsFrameOrVideoAndReplacesItsOwn) {
  use("", "1-2");
  use_tiny();
  make_folder(job.output);
  write_bytes(job.output / "frame000001.png", "mine");
  ASSERT_EQ(run(), 0);
  EXPECT_EQ(read_bytes(job.output / "frame000001.png.~1~"), "mine");

  if (!find_program("ffmpeg")) GTEST_SKIP() << "no ffmpeg on the PATH";
  for (const std::string name : {"a.mp4", "a.webm", "a.gif"}) {
    job.output = folder / name;
    write_bytes(job.output, "mine");
    run();
    ++job.frames_between;
    EXPECT_THAT(captured_log([&] { run(); }), HasSubstr("Replaced 1 file made with other settings"));
    EXPECT_EQ(read_bytes(folder / (name + ".~1~")), "mine");
    EXPECT_FALSE(std::filesystem::exists(folder / (name + ".~2~")));
  }
}

TEST_P(Video, ANamedPipeIsWrittenTo) {
  if (!find_program("ffmpeg") || !find_program("ffprobe")) GTEST_SKIP() << "no ffmpeg on the PATH";
  use("sg3_t.pkl", "1-2");
  for (const std::string name : {"a.mp4", "a.mkv", "a.webm", "a.gif"}) {
    job.output = folder / ("pipe-" + name);
    ASSERT_EQ(::mkfifo(job.output.c_str(), 0600), 0);
    std::future<std::string> received = std::async(std::launch::async, read_bytes, job.output);
    run();
    write_bytes(folder / name, received.get());
    EXPECT_TRUE(std::filesystem::is_fifo(job.output));
    media::VideoReader reader(folder / name);
    int frames = 0;
    while (reader.next()) ++frames;
    EXPECT_EQ(frames, 4) << name;
  }
}

TEST_P(Video, TheBenchmarkKeepsNoFiles) {
  use("", "1-3");
  use_tiny();
  EXPECT_GT(generate::benchmark_video(job, {.iterations = 2}).ms_per_image_end_to_end, 0);
  EXPECT_FALSE(std::filesystem::exists(job.output));
}
GAN_ON_EACH_DEVICE(Video);

}  // namespace
}  // namespace gan::test
