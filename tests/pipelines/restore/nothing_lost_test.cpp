// The rule for outputs, --resume and a full disk, in each face command.
#include "base/files.h"
#include "base/text.h"
#include "media/read_picture.h"
#include "tests/pipelines/restore/stand_ins.h"
#include "tests/support/captured_log.h"
#include "tests/support/write_picture.h"

namespace gan::test {
namespace {

namespace fs = std::filesystem;
using restore::Task;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// NOLINTNEXTLINE(misc-multiple-inheritance): this is how GoogleTest gives a fixture a parameter.
class NothingLost : public StandIns, public testing::WithParamInterface<Task> {
 protected:
  NothingLost() {
    job_.settings.task = GetParam();
    job_.settings.detection_size = 64;
    spots_.clear();
  }

  /// A picture that every command takes: an aligned face's size, with a white pixel to inpaint.
  static media::Picture face(uint8_t level) {
    media::Picture picture = flat(512, 512, 1, level);
    picture.samples[0] = 255;
    return picture;
  }

  fs::path result(const std::string& name) const {
    fs::path path = job_.files.folder / (GetParam() == Task::kRestore ? "final_results" : "") / name;
    make_folder(path.parent_path());
    return path;
  }

  bool skips() { return run().at(0).skipped; }
};

TEST_P(NothingLost, AnOriginalInTheWayIsKeptUnlessTheUserSaysOtherwise) {
  give("a.png", face(10));
  job_.recursive = true;
  job_.files.folder = job_.input / "best";
  test::write_picture(result("a.png"), face(20), media::Format::kPng);
  const std::string original = read_bytes(result("a.png"));
  EXPECT_THAT(captured_log([&] { run(); }), HasSubstr("kept as a.png.~1~"));
  EXPECT_TRUE(read_bytes(result("a.png.~1~")) == original);

  run();
  write_bytes(result("a.png"), original);
  job_.files.overwrite = true;
  run();
  EXPECT_EQ(written().size(), 2);
}

TEST_P(NothingLost, TheResultOfAnotherPhotoOfThatNameIsKeptAndDoesNotStandIn) {
  job_.input = give("2019/DCIM/IMG_0001.png", face(10)).parent_path();
  run();
  const std::string first = read_bytes(result("IMG_0001.png"));
  job_.input = give("2020/DCIM/IMG_0001.png", face(20)).parent_path();
  job_.files.resume = true;
  EXPECT_THAT(captured_log([&] { EXPECT_FALSE(skips()); }), HasSubstr("made from another input"));
  EXPECT_TRUE(read_bytes(result("IMG_0001.png.~1~")) == first);
  EXPECT_TRUE(skips());
}

TEST_P(NothingLost, ResumeComparesTheRecordInEveryFormat) {
  give("a.png", face(10));
  job_.files.resume = true;
  for (const auto format : {media::Format::kPng, media::Format::kJpeg, media::Format::kWebp, media::Format::kTiff}) {
    job_.format = format;
    const fs::path file = result(concat("a", media::extension(format)));
    EXPECT_FALSE(skips()) << file;
    EXPECT_TRUE(skips()) << file;
    EXPECT_EQ(media::read_picture(file).width, 512);
    fs::resize_file(file, 0);
    EXPECT_FALSE(skips()) << file;
  }
  job_.settings.compare = true;
  EXPECT_FALSE(skips());
  EXPECT_TRUE(skips());
  job_.settings.fidelities = {0.9};
  EXPECT_EQ(skips(), GetParam() != Task::kRestore);
  for (const std::string& name : names_in(weights_.path())) write_bytes(weights_ / name, "fine-tuned");
  EXPECT_THAT(captured_log([&] { EXPECT_FALSE(skips()); }), HasSubstr("Replaced 2 files made with other settings"));
  EXPECT_THAT(written(), testing::Each(Not(HasSubstr("~"))));
}

TEST_P(NothingLost, AReleasedResultHasNoRecordAndIsSkippedIfItIsWhole) {
  for (const char* name : {"a.png", "b.png"}) give(name, face(10));
  job_.files.resume = true;
  for (const auto format : {media::Format::kPng, media::Format::kJpeg, media::Format::kWebp, media::Format::kTiff}) {
    job_.format = format;
    const fs::path file = result(concat("a", media::extension(format)));
    for (const char* stem : {"a", "b"})
      test::write_picture(result(concat(stem, media::extension(format))), face(30), format);
    const std::string log = captured_log([&] { EXPECT_TRUE(skips()) << file; });
    EXPECT_THAT(log, HasSubstr("no record"));
    EXPECT_EQ(log.find("no record"), log.rfind("no record"));
    fs::resize_file(file, fs::file_size(file) / 2);
    EXPECT_FALSE(skips()) << file;
  }
}

TEST_P(NothingLost, ResumingReleasedResultsNeedsNoWeights) {
  give("a.png", face(10));
  write_picture(result("a.png"), face(30), media::Format::kPng);
  job_.weights_dir = folder_ / "no weights";
  job_.files.resume = true;
  EXPECT_TRUE(skips());
}

TEST_P(NothingLost, WeightsThatAreSavedOverWhileTheyLoadFailTheJob) {
  give("a.png", face(10));
  const auto saving_over = [&](const restore::Job& job) {
    for (const std::string& name : names_in(weights_.path())) write_bytes(weights_ / name, "fine-tuned");
    return loader()(job);
  };
  EXPECT_THAT([&] { restore::run(job_, {}, saving_over); }, FailsWith("it changed while it was being read"));
  EXPECT_FALSE(fs::exists(job_.files.folder));
}

TEST_P(NothingLost, WhatAKilledRunLeftInASubFolderGoes) {
  give("1952/a.png", face(10));
  job_.recursive = true;
  const fs::path left = result("1952/.gan-generate-0123456789abcdef-1-0.part");
  write_bytes(left, "half");
  fs::last_write_time(left, fs::file_time_type::clock::now() - std::chrono::days(2));
  run();
  EXPECT_FALSE(fs::exists(left));
}

TEST_P(NothingLost, ABatchIsNotHalvedSilently) {
  batch_ = 2;
  largest_batch_ = 1;
  spots_ = {{0.5, 0.5}};
  for (const char* name : {"a.png", "b.png"}) give(name, face(10));
  EXPECT_THAT(captured_log([&] { run(); }), HasSubstr("ran out of memory at batch 2. Going on with 1."));
}

TEST_P(NothingLost, ResultsAreReportedInTheOrderOfTheInputs) {
  batch_ = 4;
  spots_ = {{0.5, 0.5}};
  give("b.png", face(10));
  run();
  for (const char* name : {"a.png", "d.png"}) give(name, face(20));
  write_bytes(job_.input / "c.png", "no picture");
  job_.files.resume = true;
  std::vector<std::string> order;
  for (const jobs::Output& output : run(1)) {
    order.push_back(fs::path(output.key.value("input", "")).stem().string() + (output.skipped ? " skipped" : ""));
  }
  EXPECT_THAT(order, ElementsAre("a", "b skipped", "c", "d"));
}

TEST_P(NothingLost, AFolderThatTakesNoFilesStopsTheJob) {
  for (int i = 0; i < 30; ++i) {
    give(concat(i, ".png"), face(10));
    make_folder(result(concat(i, ".png")));
  }
  int reported = 0;
  on_result_ = [&](const jobs::Output&) { ++reported; };
  EXPECT_THAT([&] { run(); }, FailsWith("files in a row could not be written", "--resume"));
  EXPECT_EQ(reported, 16);
}

INSTANTIATE_TEST_SUITE_P(, NothingLost, testing::Values(Task::kRestore, Task::kColorize, Task::kInpaint),
                         [](const auto& instance) {
                           return (std::array{"restore", "colorize", "inpaint"}).at(instance.index);
                         });

using Crops = StandIns;

TEST_F(Crops, OfAnEarlierRunAreNotedAndOnesThatAreTheSameAreNoOtherSettings) {
  give("a.png", grain(64, 64));
  spots_ = {{0.3, 0.3}, {0.7, 0.7}};
  EXPECT_THAT(captured_log([&] { run(); }), Not(HasSubstr("earlier run")));
  job_.suffix = "soft";
  job_.settings.fidelities = {0.2};
  EXPECT_THAT(captured_log([&] { run(); }), Not(HasSubstr("other settings")));
  job_.settings.max_faces = 1;
  EXPECT_THAT(captured_log([&] { run(); }), HasSubstr("cropped_faces/a_01.png: this is from an earlier run"));
  EXPECT_TRUE(written().contains("cropped_faces/a_01.png"));
}

}  // namespace
}  // namespace gan::test
