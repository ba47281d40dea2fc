// Which files a job reads and writes.
#include "base/files.h"
#include "media/read_picture.h"
#include "pipelines/restore/result_files.h"
#include "pipelines/restore/weights_folder.h"
#include "tests/pipelines/restore/stand_ins.h"
#include "tests/support/captured_log.h"

namespace gan::test {
namespace {

namespace fs = std::filesystem;
using restore::Task;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Files : public StandIns {
 protected:
  Files() { spots_.clear(); }

  const media::Picture photo_ = grain(16, 16);
};

TEST_F(Files, AnUntidyFolderIsDoneAndItsBadFilesAreListed) {
  job_.input = folder_ / "in/old [1970s] 照片";
  for (const char* name : {"a.jpg", "a.png", "a.jpg.png", "b.JPEG", "c; $(d).webp", "e.tiff", "sub/f.png"}) {
    give(std::string("old [1970s] 照片/") + name, photo_);
  }
  for (const char* name : {"empty.jpg", "notes.txt", "._a.jpg"}) write_bytes(job_.input / name, "");
  write_bytes(job_.input / "phone.HEIC", std::string("\0\0\0\x18", 4) + "ftypheic............");

  std::vector<jobs::Output> results;
  const std::string log = captured_log([&] { results = run(2); });
  EXPECT_THAT(log, HasSubstr("notes.txt"));
  ASSERT_EQ(results.size(), 8);
  EXPECT_THAT(results[6].error, AllOf(HasSubstr("empty.jpg"), HasSubstr("empty")));
  EXPECT_THAT(results[7].error, HasSubstr("phone.HEIC: "));
  job_.files.folder /= "final_results";
  EXPECT_THAT(written(), ElementsAre("a.jpg.png", "a.jpg.png.png", "a.png.png", "b.png", "c; $(d).png", "e.png"));
}

TEST_F(Files, AreNamedAsTheOriginalNamesThem) {
  spots_ = {{0.3, 0.3}, {0.7, 0.7}};
  give("a.jpg", photo_);
  job_.suffix = "new";
  run();
  EXPECT_THAT(written(), ElementsAre("cropped_faces/a_00.png", "cropped_faces/a_01.png", "final_results/a_new.png",
                                     "restored_faces/a_00_new.png", "restored_faces/a_01_new.png"));
}

TEST_F(Files, TheDefaultFolderIsTheOriginals) {
  const fs::path picture = give("a.jpg", photo_);
  job_.files.folder.clear();
  const auto folder_for = [&](const fs::path& input) {
    job_.input = input;
    return output_folder(job_).string();
  };
  EXPECT_EQ(folder_for(folder_ / "in/"), "results/in_0.5");
  EXPECT_EQ(folder_for(folder_ / "in/."), "results/in_0.5");
  job_.settings.fidelities = {1};
  EXPECT_EQ(folder_for(picture), "results/test_img_1.0");
  EXPECT_EQ(folder_for("films/wedding.MP4"), "results/wedding_1.0");
  job_.settings.task = Task::kColorize;
  EXPECT_EQ(folder_for(folder_ / "in"), "results/in");
  EXPECT_EQ(folder_for(picture), "results/test_colorization_img");
}

TEST_F(Files, AnInputIsNeverReplaced) {
  job_.settings.task = Task::kColorize;
  const fs::path input = give("a.png", flat(512, 512, 1, 7));
  const std::string before = read_bytes(input);
  job_.files.folder = folder_ / "link";
  fs::create_directory_symlink(job_.input, job_.files.folder);
  job_.files.resume = true;
  EXPECT_THAT([&] { run(); }, FailsWith("in: the results would lie among the inputs", "-o"));
  job_.input = input;
  EXPECT_THAT(run(1).at(0).error, HasSubstr("a.png: this is an input"));
  job_.files.overwrite = true;
  EXPECT_THAT(run(1).at(0).error, HasSubstr("a.png: this is an input"));
  EXPECT_EQ(read_bytes(input), before);
  job_.suffix = "colour";
  run();
  EXPECT_THAT(written(), ElementsAre("a.png", "a_colour.png"));
}

TEST_F(Files, AResultNeverReplacesAComparison) {
  for (const char* name : {"z.png", "comparisons/z.png"}) give(name, photo_);
  job_.recursive = job_.settings.compare = true;
  run();
  EXPECT_EQ(written().size(), 4);
  job_.settings.task = Task::kColorize;
  EXPECT_THAT([&] { run(); }, FailsWith("in/comparisons: ", "--compare"));
}

TEST_F(Files, WhatTheFormatCannotHoldIsRefusedBeforeTheWork) {
  give("wide.png", flat(9000, 600, 1, 0));
  job_.format = media::Format::kWebp;
  job_.settings.compare = true;
  EXPECT_THAT(run(1).at(0).error, HasSubstr("comparisons/wide.webp: the picture is 18000x600"));
  EXPECT_THAT(searched_, testing::IsEmpty());
}

TEST_F(Files, ATreeIsMirroredAndItsResultsAreNoInputs) {
  for (const char* name : {"a.png", "1960/a.png", "1960/summer/b.jpg"}) give(name, photo_);
  fs::create_directory_symlink(job_.input, job_.input / "1960/loop");
  job_.recursive = true;
  job_.format = media::Format::kWebp;
  job_.files.folder = job_.input / "done";
  for (int time = 0; time < 2; ++time) {
    run();
    EXPECT_THAT(written(),
                ElementsAre("final_results/1960/a.webp", "final_results/1960/summer/b.webp", "final_results/a.webp"));
  }
}

TEST_F(Files, ShardsShareTheNamesAndResumeCompletesTheSet) {
  for (const char* name : {"a.jpg", "a.png", "b.png"}) give(name, photo_);
  job_.files.shard = {1, 2};
  run();
  EXPECT_THAT(written(), ElementsAre("final_results/a.png.png"));
  job_.files.shard = {};
  job_.files.resume = true;
  const std::vector<jobs::Output> results = run();
  EXPECT_THAT((std::array{results.at(0).skipped, results.at(1).skipped, results.at(2).skipped}),
              ElementsAre(false, true, false));
  EXPECT_EQ(written().size(), 3);
  loads_ = 0;
  run();
  EXPECT_EQ(loads_, 0);
}

TEST_F(Files, NoInputIsAnErrorBeforeAnythingLoads) {
  EXPECT_THAT([&] { run(); }, FailsWith("in: No such file", "-i"));
  give("sub/a.png", photo_);
  EXPECT_THAT([&] { run(); }, FailsWith("no picture in this folder", "--recursive"));
  EXPECT_EQ(loads_, 0);
}

TEST_F(Files, OneThatCannotBeWrittenFailsAlone) {
  for (const char* name : {"a.png", "b.png"}) give(name, photo_);
  make_folder(job_.files.folder / "final_results/a.png");
  EXPECT_THAT(run(1).at(0).error, HasSubstr("a.png: cannot write it"));
  EXPECT_THAT(written(), ElementsAre("final_results/b.png"));
}

TEST_F(Files, OnlyTheWeightsThatAreNeededAreLookedFor) {
  job_.weights_dir = folder_.path();
  const auto find = [&] { return find_weights(job_); };
  EXPECT_THAT(find, FailsWith("--weights-dir", "v0.1.0/codeformer.pth", "detection_Resnet50_Final.pth",
                              "parsing_parsenet.pth"));
  for (const char* name : {"weights/CodeFormer/codeformer.pth", "facelib/parsing_parsenet.pth",
                           "detection_Resnet50_Final/model.safetensors"}) {
    make_folder((folder_ / name).parent_path());
    write_bytes(folder_ / name, "");
  }
  EXPECT_EQ(find().files().size(), 3);
  job_.settings.upsample_faces = true;
  EXPECT_THAT(find, FailsWith("RealESRGAN_x2plus.pth"));
  job_.settings.aligned = true;
  EXPECT_EQ(find().files().size(), 1);
}

}  // namespace
}  // namespace gan::test
