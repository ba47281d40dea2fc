// Which faces are restored and how much, and what the user is warned of.
#include "tests/pipelines/restore/goldens.h"
#include "tests/pipelines/restore/stand_ins.h"

namespace gan::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;

class Choices : public StandIns {
 protected:
  Choices() {
    job_.settings.detection_size = 128;
    job_.settings.gray = restore::Gray::kOff;
  }

  /// Each warning of that photo, as JSON.
  std::vector<std::string> warnings_of(const media::Picture& photo) {
    job_.input = give("photo.png", photo);
    std::vector<std::string> texts;
    for (const auto& warning : run().at(0).details.value("warnings", jobs::Output::Json::array())) {
      texts.push_back(warning.dump());
    }
    return texts;
  }
};

TEST_F(Choices, FacesAreChosenByTheNumbersOnThePhoto) {
  spots_ = {{0.2, 0.5}, {0.5, 0.5}, {0.8, 0.5}};
  job_.settings.detect_only = job_.settings.draw_boxes = true;
  job_.input = give("photo.png", flat(300, 100, 1, 77));
  const media::Picture numbered = media::read_picture(run().at(0).details.value("numbered", ""));
  EXPECT_THAT(pixel(numbered, 140, 50), ElementsAre(0, 255, 0));
  EXPECT_THAT(pixel(numbered, 150, 50), Each(77));
  const auto label = [&](int left) { return pixels_of(numbered).slice(0, 28, 40).slice(1, left, left + 7); };
  EXPECT_TRUE(label(50).eq(255).any().item<bool>());
  EXPECT_FALSE(label(50).equal(label(140)) || label(140).equal(label(230)));

  job_.settings.detect_only = job_.settings.draw_boxes = false;
  job_.settings.faces = {0, 2};
  const jobs::Output output = run().at(0);
  EXPECT_EQ(output.details["faces"][1]["number"], 2);
  const media::Picture result = media::read_picture(output.path);
  EXPECT_THAT(pixel(result, 240, 50), ElementsAreArray(kPaintColour));
  EXPECT_THAT(pixel(result, 150, 50), Each(77));
  EXPECT_THAT(names_in(job_.files.folder / "restored_faces"), ElementsAre("photo_00.png", "photo_02.png"));
}

TEST_F(Choices, TheLeastFaceIsMeasuredInPixelsOfTheInput) {
  job_.settings.min_face = 19;
  EXPECT_THAT(warnings_of(grain(100, 100)), IsEmpty());
  job_.settings.min_face = 21;
  EXPECT_THAT(warnings_of(grain(100, 100)), ElementsAre(AllOf(HasSubstr("no_faces"), HasSubstr("--min-face"))));
  EXPECT_THAT(batches_, ElementsAre(1));
}

TEST_F(Choices, BlendGoesFromTheInputToTheRestoredFace) {
  job_.settings.blend = 0;
  EXPECT_EQ(result_of(grain(60, 40, 3, 16)).samples, grain(60, 40, 3, 16).samples);
  job_.settings.blend = 0.2;
  EXPECT_THAT(pixel(result_of(flat(100, 100, 3, 50)), 50, 50), ElementsAre(90, 42, 64));
  EXPECT_THAT(pixel(media::read_picture(job_.files.folder / "restored_faces/photo_00.png"), 9, 9),
              ElementsAre(90, 42, 64));
  job_.settings.aligned = true;
  EXPECT_THAT(pixel(result_of(flat(100, 100, 3, 50)), 50, 50), ElementsAre(90, 42, 64));
}

TEST_F(Choices, SeveralFidelitiesShareOneSearchAndOneComparison) {
  restoration_ = Restoration::kFidelity;
  job_.settings.fidelities = {1, 0.25};
  job_.settings.turn = false;
  job_.settings.compare = job_.files.resume = true;
  give("a.png", flat(100, 100, 3, 9));
  const std::vector<jobs::Output> results = run();
  EXPECT_EQ(searched_.size(), 1);
  EXPECT_THAT(written(),
              ElementsAre("comparisons/a.png", "cropped_faces/a_00.png", "final_results/a_w0.25.png",
                          "final_results/a_w1.0.png", "restored_faces/a_00_w0.25.png", "restored_faces/a_00_w1.0.png"));
  const media::Picture all = media::read_picture(job_.files.folder / "comparisons/a.png");
  EXPECT_THAT((std::array{pixel(all, 50, 50)[0], pixel(all, 150, 50)[0], pixel(all, 250, 50)[0]}),
              ElementsAre(9, 200, 50));
  EXPECT_EQ(results.at(1).key["fidelity_weight"], 0.25);

  EXPECT_TRUE(run().at(1).skipped);
  const std::string second = read_bytes(results.at(1).path);
  fs::remove(results.at(1).path);
  EXPECT_FALSE(run().at(1).skipped);
  job_.settings.fidelities = {0.25};
  EXPECT_TRUE(read_bytes(run().at(0).path) == second);
}

TEST_F(Choices, ASettingEntersTheRecordOnlyWhenItIsChangedAndResumeSeesIt) {
  give("a.png", grain(32, 32));
  job_.files.resume = true;
  restore::Settings& settings = job_.settings;
  settings.smooth = false;  // It is for videos alone.
  const std::vector<std::pair<std::string, std::function<void()>>> changes{
      {"turn", [&] { settings.turn = false; }},
      {"faces", [&] { settings.faces = {0}; }},
      {"min_face", [&] { settings.min_face = 2; }},
      {"blend", [&] { settings.blend = 0.5; }},
      {"metadata", [&] { settings.metadata = media::MetadataKept::kNone; }}};
  const fs::path result = run().at(0).path;
  const auto record = [&] { return jobs::read_provenance(result).value().provenance; };
  for (const auto& [key, change] : changes) {
    EXPECT_FALSE(record().contains(key) || record().contains("smooth")) << key;
    change();
    EXPECT_FALSE(run().at(0).skipped) << key;
    EXPECT_TRUE(record().contains(key)) << key;
    EXPECT_TRUE(run().at(0).skipped) << key;
  }
}

TEST_F(Choices, AllMetadataTakesInTheFilesTimeAndNoneDropsTheDate) {
  spots_.clear();
  media::Picture scan = grain(32, 32);
  scan.metadata.date = "1952:06:05 04:03:02";
  job_.input = give("a.png", scan);
  const fs::file_time_type long_ago = fs::last_write_time(job_.input) - std::chrono::days(1000);
  fs::last_write_time(job_.input, long_ago);
  for (const auto kept : {media::MetadataKept::kBasic, media::MetadataKept::kAll, media::MetadataKept::kNone}) {
    job_.settings.metadata = kept;
    const fs::path result = run().at(0).path;
    EXPECT_EQ(fs::last_write_time(result) == long_ago, kept == media::MetadataKept::kAll);
    EXPECT_EQ(media::read_picture(result).metadata.date.empty(), kept == media::MetadataKept::kNone);
  }
}

TEST_F(Choices, WarningsNameTheFlagToTry) {
  job_.settings.detect_only = true;
  job_.settings.gray = restore::Gray::kAuto;
  const auto warning = [](const char* kind, const char* flag) {
    return ElementsAre(AllOf(HasSubstr(kind), HasSubstr(flag)));
  };
  media::Picture sepia = grain(200, 200);
  for (size_t i = 0; i < sepia.samples.size(); i += 3) {
    sepia.samples[i + 1] = sepia.samples[i] * 8 / 10;
    sepia.samples[i + 2] = sepia.samples[i] / 2;
  }
  EXPECT_THAT(warnings_of(sepia), warning("sepia", "--gray on"));
  EXPECT_THAT(warnings_of(grain(200, 200)), IsEmpty());
  EXPECT_THAT(warnings_of(grain(200, 200, 1)), IsEmpty());
  job_.settings.gray = restore::Gray::kOn;
  EXPECT_THAT(warnings_of(sepia), IsEmpty());

  eye_distance_ = 0.4;
  EXPECT_THAT(warnings_of(flat(400, 400, 1, 9)), IsEmpty());
  EXPECT_THAT(warnings_of(flat(600, 600, 1, 9)), warning("large_face", "--blend"));
  job_.settings.faces = {0, 3};
  EXPECT_THAT(warnings_of(sepia), warning("missing_face", "--draw-box"));
  job_.settings.faces = {0};
  job_.settings.min_face = 5000;
  EXPECT_THAT(warnings_of(sepia), warning("no_faces", "--min-face"));
  spots_.clear();
  EXPECT_THAT(warnings_of(sepia), warning("no_faces", "--detection-size 256"));
}

TEST_F(Choices, ProgressMovesWithEachFace) {
  spots_ = {{0.2, 0.5}, {0.5, 0.5}, {0.8, 0.5}};
  for (const char* name : {"a.png", "b.png"}) give(name, flat(90, 30, 1, 9));
  run();
  EXPECT_THAT(progress_, ElementsAre(0.25, 0.5, 0.75, 1.25, 1.5, 1.75));
}

}  // namespace
}  // namespace gan::test
