#include "media/video.h"

#include <sys/stat.h>

#include <future>

#include "base/files.h"
#include "tests/pipelines/restore/stand_ins.h"
#include "tests/support/captured_log.h"

namespace gan::test {
namespace {

using testing::ElementsAre;

class Videos : public StandIns {
 protected:
  void SetUp() override {
    job_.input = folder_ / "old film.mp4";
    job_.settings.gray = restore::Gray::kOff;
    job_.settings.detection_size = 64;
    try {
      media::VideoWriter writer(job_.input, {64, 48, "25"});
      for (const int level : kLevels) writer.write(flat(64, 48, 3, level));
      writer.finish();
    } catch (const UserError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static constexpr std::array kLevels{40, 0, 120, 255, 200};
};

TEST_F(Videos, EveryFrameIsRestoredInOrderAndNoneIsSaved) {
  batch_ = 3;
  job_.settings.upscale = 2;
  job_.suffix = "new";
  const auto results = run();
  EXPECT_THAT(written(), ElementsAre("old film_new.mp4"));
  ASSERT_EQ(results.size(), kLevels.size());
  media::VideoReader reader(results.back().path);
  EXPECT_EQ(reader.frame_rate(), "25/1");
  for (size_t i = 0; i < kLevels.size(); ++i) {
    const media::Picture frame = reader.next().value();
    EXPECT_EQ(results[i].key["frame"], i);
    EXPECT_NEAR(pixel(frame, 127, 95)[0], kLevels[i], 6);
    EXPECT_NEAR(pixel(frame, 64, 48)[0], kLevels[i] == 0 ? 0 : kPaintColour[0], 20);
  }
  EXPECT_FALSE(reader.next());
}

TEST_F(Videos, FramesKeepTheirTimesUnlessARateIsGiven) {
  job_.input = source_path("tests/data/video/variable_rate.mp4");
  job_.settings.upscale = 1;
  spots_.clear();
  const auto last_time = [&] {
    media::VideoReader reader(run().at(0).path);
    while (reader.next()) {
    }
    return reader.time();
  };
  EXPECT_NEAR(last_time(), 2.667, 0.001);
  job_.frame_rate = "35";
  EXPECT_NEAR(last_time(), 1, 0.001);
}

TEST_F(Videos, FramesAreSavedWhenAsked) {
  job_.save_frames = job_.settings.aligned = true;
  job_.frame_rate = "12.5";
  EXPECT_EQ(media::VideoReader(run().at(0).path).frame_rate(), "25/2");
  EXPECT_THAT(written(), testing::AllOf(testing::SizeIs(6), testing::Contains("restored_faces/000004.png")));
}

TEST_F(Videos, AFrameThatFailsLeavesNoVideo) {
  fail_on_white_ = true;
  EXPECT_THAT([&] { run(); }, FailsWith("old film.mp4, frame 3: the network gave values that are not finite"));
  EXPECT_THAT(written(), ElementsAre());
}

TEST_F(Videos, AnUnrelatedVideoIsKeptAndOurOwnIsResumedByItsRecord) {
  make_folder(job_.files.folder);
  const std::filesystem::path result = job_.files.folder / "old film.mp4";
  const std::string unrelated = read_bytes(job_.input);
  write_bytes(result, unrelated);
  run();
  EXPECT_TRUE(read_bytes(job_.files.folder / "old film.mp4.~1~") == unrelated);
  EXPECT_EQ(jobs::read_provenance(result).value().provenance["input"], "old film.mp4");

  job_.files.resume = true;
  EXPECT_TRUE(run().at(0).skipped);
  job_.settings.fidelities = {1};
  EXPECT_FALSE(run().at(0).skipped);
  EXPECT_THAT(written(), ElementsAre("old film.mp4", "old film.mp4.~1~"));
}

TEST_F(Videos, OneWithoutARecordIsResumedOnlyIfItIsWhole) {
  make_folder(job_.files.folder);
  job_.files.resume = true;
  const std::string released = read_bytes(job_.input);
  write_bytes(job_.files.folder / "old film.mp4", released);
  EXPECT_TRUE(run().at(0).skipped);
  write_bytes(job_.files.folder / "old film.mp4", released.substr(0, released.size() - 1));
  EXPECT_FALSE(run().at(0).skipped);
}

TEST_F(Videos, TheCropsOfAnEarlierRunAreNoted) {
  job_.save_frames = true;
  run();
  spots_.clear();
  EXPECT_THAT(captured_log([&] { run(); }), testing::HasSubstr("000000_00.png: this is from an earlier run"));
}

TEST_F(Videos, ANamedPipeIsWrittenTo) {
  make_folder(job_.files.folder);
  const std::filesystem::path pipe = job_.files.folder / "old film.mp4";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  std::future<std::string> received = std::async(std::launch::async, read_bytes, pipe);
  run();
  write_bytes(folder_ / "received.mp4", received.get());
  EXPECT_TRUE(std::filesystem::is_fifo(pipe));
  EXPECT_TRUE(media::VideoReader(folder_ / "received.mp4").next());
}

TEST_F(Videos, FramesThatCannotBeWrittenEndTheJob) {
  job_.save_frames = true;
  make_folder(job_.files.folder / "final_results/000001.png");
  EXPECT_THAT([&] { run(); }, FailsWith("000001.png: cannot write it"));
  EXPECT_FALSE(written().contains("old film.mp4"));
}

TEST_F(Videos, ASourceThatIsSavedOverGivesNoVideo) {
  on_result_ = [&](const jobs::Output&) { write_file(job_.input, "another film"); };
  EXPECT_THAT([&] { run(); }, FailsWith("old film.mp4: it changed while it was being read"));
  EXPECT_THAT(written(), ElementsAre());
}

TEST_F(Videos, TheSourceIsNeverReplaced) {
  job_.files.folder = folder_.path();
  EXPECT_THAT([&] { run(); }, FailsWith("old film.mp4: this is an input"));
}

}  // namespace
}  // namespace gan::test
