// Pictures, folders and videos in one job.
#include "base/files.h"
#include "media/video.h"
#include "pipelines/restore/inputs.h"
#include "tests/pipelines/restore/stand_ins.h"

namespace gan::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Archive : public StandIns {
 protected:
  void SetUp() override {
    job_.settings.detection_size = 64;
    job_.settings.gray = restore::Gray::kOff;
    spots_.clear();
    make_folder(job_.input);
    try {
      media::VideoWriter writer(job_.input / "clip.mp4", {64, 48, "25"});
      for (const int level : {40, 90}) writer.write(flat(64, 48, 3, level));
      writer.finish();
    } catch (const UserError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  /// A word for each output: its input's name, and what became of it.
  std::vector<std::string> story(int64_t failures = 0) {
    std::vector<std::string> words;
    for (const jobs::Output& output : run(failures)) {
      words.push_back(fs::path(output.key.value("input", "")).filename().string() + (output.is_part ? " part" : "") +
                      (output.skipped ? " skipped" : "") + (output.error.empty() ? "" : " failed") +
                      (output.details.contains("warnings") ? " warned" : ""));
    }
    return words;
  }
};

TEST_F(Archive, AFolderOfPhotosAndClipsIsDoneInOrderWithOneLoad) {
  for (const char* name : {"clip.jpg", "z.png"}) give(name, grain(16, 16));
  write_bytes(job_.input / "bad.mov", "no film");
  job_.files.resume = true;
  EXPECT_THAT(story(1),
              ElementsAre("bad.mov failed", "clip.jpg warned", "clip.mp4 part", "clip.mp4 warned", "z.png warned"));
  EXPECT_EQ(loads_, 1);
  EXPECT_THAT(progress_, ElementsAre(testing::DoubleNear(2.33, 0.01), testing::DoubleNear(2.67, 0.01)));
  EXPECT_THAT(written(), ElementsAre("clip.mp4", "final_results/clip.png", "final_results/z.png"));

  job_.settings.smooth = false;
  fs::remove(job_.input / "bad.mov");
  EXPECT_THAT(story(), ElementsAre("clip.jpg skipped", "clip.mp4 part", "clip.mp4 warned", "z.png skipped"));
  EXPECT_THAT(story(), ElementsAre("clip.jpg skipped", "clip.mp4 skipped", "z.png skipped"));
  EXPECT_EQ(loads_, 2);
}

TEST_F(Archive, FilesThatWereReadOnlyInPartNeedASecondLook) {
  fs::remove(job_.input / "clip.mp4");
  fs::copy(source_path("tests/data/pictures/jpeg-short-tail/input.jpg"), job_.input);
  const std::string film = read_bytes(source_path("tests/data/video/interlaced.mpg"));
  write_bytes(job_.input / "cut.mpg", film.substr(0, film.size() * 2 / 3));
  std::vector<std::string> damaged;
  for (const jobs::Output& output : run()) {
    if (output.details.dump().find("partly_read") != std::string::npos) damaged.push_back(output.path.filename());
  }
  EXPECT_THAT(damaged, ElementsAre("cut.mp4", "input.png"));
}

TEST_F(Archive, NamesThatCollideAreKeptApartAndAnInputThatIsNamedTwiceIsDoneOnce) {
  const fs::path root = job_.input;
  for (const char* name : {"2019/DCIM/a.jpg", "2019/DCIM/b.jpg", "2020/DCIM/A.jpg", "c.png", "c.jpg"})
    give(name, grain(16, 16));
  fs::copy(root / "clip.mp4", root / "2020/DCIM");
  make_folder(root / "empty");
  job_.input = root / "2019/DCIM";
  for (const char* name : {"2020/DCIM/", "c.png", "gone.png", "./c.png", "c.jpg", "empty", "clip.mp4"})
    job_.more_inputs.push_back(root / name);
  job_.save_frames = true;
  const std::vector<jobs::Output> results = run(2);
  EXPECT_THAT(results.at(6).error, HasSubstr("gone.png"));
  EXPECT_THAT(results.at(8).error, HasSubstr("empty: there is no picture"));
  EXPECT_THAT(names_in(job_.files.folder), ElementsAre("DCIM_clip.mp4", "final_results", "in_clip.mp4"));
  EXPECT_THAT(names_in(job_.files.folder / "final_results"),
              ElementsAre("2019_DCIM_a.png", "2020_DCIM_A.png", "DCIM_clip.mp4", "b.png", "c.jpg.png", "c.png.png",
                          "in_clip.mp4"));
  EXPECT_TRUE(written().contains("final_results/in_clip.mp4/000001.png"));
}

TEST_F(Archive, ClipsMirrorTheTreeAndTheirResultsAreNoInputs) {
  make_folder(job_.input / "1990");
  fs::rename(job_.input / "clip.mp4", job_.input / "1990/clip.mp4");
  job_.recursive = true;
  job_.files.folder = job_.input / "done";
  run();
  EXPECT_THAT(written(), ElementsAre("1990/clip.mp4"));
  EXPECT_EQ(list_inputs(job_).size(), 1);
}

TEST_F(Archive, AClipGivesAVideoForEachFidelityOrOneThatComparesThem) {
  spots_ = {{0.5, 0.5}};
  eye_distance_ = 0.2;
  restoration_ = Restoration::kFidelity;
  job_.input /= "clip.mp4";
  job_.settings.fidelities = {0.5, 1};
  const auto level = [&](const char* name, int x) {
    return pixel(media::VideoReader(job_.files.folder / name).next().value(), x, 24)[0];
  };
  EXPECT_EQ(run().size(), 4);
  EXPECT_NEAR(level("clip_w0.5.mp4", 32), 100, 6);
  EXPECT_NEAR(level("clip_w1.0.mp4", 32), 200, 6);
  job_.files.resume = true;
  EXPECT_THAT(story(), ElementsAre("clip.mp4 skipped", "clip.mp4 skipped"));
  job_.settings.compare = true;
  EXPECT_EQ(run().size(), 2);
  EXPECT_NEAR(level("clip.mp4", 2 * 64 + 32), 200, 6);
}

}  // namespace
}  // namespace gan::test
