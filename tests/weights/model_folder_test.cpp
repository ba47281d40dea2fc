#include "weights/model_folder.h"

#include <sys/resource.h>

#include <csignal>
#include <random>
#include <set>

#include "base/mapped_file.h"
#include "tests/weights/tiny_model.h"
#include "weights/model_json.h"

namespace gan::weights {
namespace {

namespace fs = std::filesystem;
using test::FailsWith;
using test::tiny_model;

/// While it lives, writes fail as on a full disk once a file has `bytes`.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;

 private:
  sighandler_t handler_;
  rlimit before_{};
};

class ModelFolder : public testing::Test {
 protected:
  ModelFolder() { save_model(tiny_model(1), folder_); }

  void expect_only(const StyleGan3Model& expected) const {
    const StyleGan3Model model = std::get<StyleGan3Model>(load_model(folder_));
    EXPECT_EQ(model.origin, folder_);
    EXPECT_EQ(model_json(model), model_json(expected));
    test::expect_same_tensors(model.tensors, expected.tensors);
    EXPECT_EQ(std::set<fs::path>(fs::directory_iterator(folder_), {}), (std::set{json_, tensors_}));
  }

  auto loading() const {
    return [this] { load_model(folder_); };
  }

  test::TempDir temporary_;
  fs::path folder_ = temporary_ / "new/model";
  fs::path json_ = folder_ / "model.json";
  fs::path tensors_ = folder_ / "model.safetensors";
};

TEST_F(ModelFolder, LoadsWhatWasSaved) { expect_only(tiny_model(1)); }

TEST_F(ModelFolder, ReplacesAModelThatIsInUse) {
  const StyleGan3Model in_use = std::get<StyleGan3Model>(load_model(folder_));
  save_model(tiny_model(2), folder_);
  expect_only(tiny_model(2));
  test::expect_same_tensors(in_use.tensors, tiny_model(1).tensors);
}

TEST_F(ModelFolder, KeepsTheOldModelWhenTheDiskFills) {
  const auto saving = [&] {
    const FileSizeLimit limit(1000);
    save_model(tiny_model(2), folder_);
  };
  EXPECT_THAT(saving, FailsWith(folder_, "cannot write"));
  expect_only(tiny_model(1));
}

TEST_F(ModelFolder, ChangesNothingWhenAFolderIsInTheWay) {
  const std::string before = test::read_bytes(tensors_);
  fs::remove(json_);
  fs::create_directory(json_);
  EXPECT_THAT([&] { save_model(tiny_model(2), folder_); }, FailsWith(json_, "cannot replace", "another folder"));
  EXPECT_EQ(test::read_bytes(tensors_), before);
}

TEST_F(ModelFolder, TheTensorsDescribeThemselves) {
  const std::optional<AnyModel> model = load_self_described(checkpoint::parse_safetensors(map_file(tensors_)), "alone");
  ASSERT_TRUE(model);
  EXPECT_EQ(model_json(*model), model_json(tiny_model(1)));
  EXPECT_TRUE(read_description(tensors_));
  EXPECT_EQ(model_json(read_description(json_).value()), model_json(tiny_model(1)));
  EXPECT_FALSE(read_description(test::sample("sg3_r_half.safetensors")));
}

TEST_F(ModelFolder, NoFlippedBitGivesAnotherModel) {
  const std::string good = test::read_bytes(tensors_);
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = good;
    bytes[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
    test::write_bytes(tensors_, bytes);
    try {
      expect_only(tiny_model(1));
    } catch (const UserError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("model.safetensors"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 250);

  std::string bytes = good;
  bytes.end()[-4] ^= 1;
  test::write_bytes(tensors_, bytes);
  EXPECT_THAT(loading(), FailsWith(tensors_, "does not match its checksum", "gan-generate convert"));
  EXPECT_THAT([&] { load_self_described(checkpoint::parse_safetensors(map_file(tensors_)), "alone"); },
              FailsWith("alone", "checksum"));
}

TEST_F(ModelFolder, AModelOutlivesItsFileBeingCutShort) {
  const StyleGan3Model in_use = std::get<StyleGan3Model>(load_model(folder_));
  fs::resize_file(tensors_, 0);
  test::expect_same_tensors(in_use.tensors, tiny_model(1).tensors);
}

TEST_F(ModelFolder, AnEditToTheJsonWins) {
  StyleGan3Model edited = tiny_model(1);
  edited.architecture.output_scale = 0.5;
  test::write_bytes(json_, model_json(edited).dump());
  expect_only(edited);
}

TEST_F(ModelFolder, TakesTensorsThatAnotherProgramRewrote) {
  checkpoint::write_safetensors(tensors_, tiny_model(3).tensors);
  test::expect_same_tensors(std::get<StyleGan3Model>(load_model(folder_)).tensors, tiny_model(3).tensors);
}

TEST_F(ModelFolder, RefusesHalvesOfTwoModels) {
  test::write_bytes(json_, model_json(tiny_model(2)).dump());
  EXPECT_THAT(loading(), FailsWith(json_, tensors_, "different checkpoints", "gan-generate convert"));
}

TEST_F(ModelFolder, NamesTheFileAtFault) {
  fs::resize_file(tensors_, fs::file_size(tensors_) - 1);
  EXPECT_THAT(loading(), FailsWith(tensors_, "cut short"));
  checkpoint::write_safetensors(tensors_, {});
  EXPECT_THAT(loading(), FailsWith(tensors_, "is missing", "gan-generate convert"));
  fs::remove(tensors_);
  EXPECT_THAT(loading(), FailsWith(tensors_, "No such file"));
  test::write_bytes(json_, "");
  EXPECT_THAT(loading(), FailsWith(json_, "malformed"));
}

}  // namespace
}  // namespace gan::weights
