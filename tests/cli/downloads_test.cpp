#include <nlohmann/json.hpp>

#include "base/text.h"
#include "checkpoint/safetensors.h"
#include "tests/cli/program.h"
#include "tests/support/files.h"
#include "tests/support/http_server.h"
#include "tests/support/recipe.h"

namespace gan::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Downloads : public testing::Test {
 protected:
  /// Expects `status`. Without a mirror, the program is offline.
  Outcome run(const std::vector<std::string>& arguments, const HttpServer* mirror, int status = 0) const {
    Outcome outcome = run_program(folder_.path(), arguments, {folder_ / "cache", mirror ? mirror->url() : ""});
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome;
  }

  TempDir folder_;
  std::string checkpoint_ = read_bytes(source_path("tests/data/checkpoints/sg3_gray.pkl"));
};

TEST_F(Downloads, PullGoesOnAfterAFailureAndWhatItCachedRendersOffline) {
  const HttpServer mirror([&](const Request& request, size_t) {
    return request.target == "/stylegan3-r-ffhqu-256x256.pkl" ? serve_file(request, checkpoint_) : Reply{404};
  });
  const Outcome pulled =
      run({"models", "pull", "stylegan2-ada-ffhq", "stylegan3-r-ffhqu-256x256", "--json"}, &mirror, 1);
  EXPECT_THAT(pulled.err, AllOf(HasSubstr("research or evaluation"), HasSubstr("1 of 2 failed: stylegan2-ada-ffhq")));
  EXPECT_THAT(json::parse(split(pulled.out, '\n').at(0))["error"], HasSubstr("404"));
  EXPECT_EQ(json::parse(split(pulled.out, '\n').at(1))["path"],
            (folder_ / "cache/weights/stylegan3-r-ffhqu-256x256").string());

  EXPECT_THAT(run({"models"}, nullptr).out,
              AllOf(ContainsRegex("stylegan3-r-ffhqu-256x256 +StyleGAN3 +\\? +yes +NVIDIA"),
                    ContainsRegex("codeformer +CodeFormer +376.6 MB +no +S-Lab")));
  run({"--network", "stylegan3-r-ffhqu-256x256.pkl"}, nullptr);
  EXPECT_TRUE(std::filesystem::exists(folder_ / "out/seed0000.png"));
}

TEST_F(Downloads, AnUnknownNameIsFoundBeforeAnyDownload) {
  const HttpServer mirror(checkpoint_);
  EXPECT_THAT(run({"models", "pull", "codeformer", "stylegan2-car"}, &mirror, 2).err,
              HasSubstr("Did you mean stylegan2-car-config-f?"));
  EXPECT_THAT(mirror.requests(), testing::IsEmpty());
}

TEST_F(Downloads, RestoreFetchesWhatItNeedsUnlessAFolderIsNamed) {
  checkpoint::write_safetensors(folder_ / "detector",
                                expand_recipe(source_path("tests/data/codeformer/photo_detector.json")));
  const HttpServer mirror(read_bytes(folder_ / "detector"));
  std::filesystem::copy_file(source_path("tests/data/codeformer/photo.png"), folder_ / "photo.png");
  std::vector<std::string> arguments{
      "restore", "-i", "photo.png", "--detect-only", "--detection-model", "retinaface_mobile0.25"};
  EXPECT_THAT(run(arguments, nullptr, 1).err, HasSubstr("cache/weights/detection_mobilenet0.25_Final.pth"));

  const std::string refusal = run(arguments, &mirror, 1).err;
  ASSERT_THAT(refusal, HasSubstr("expected SHA-256 2979b33f"));
  const std::string accept = refusal.substr(refusal.find("GAN_GENERATE_ACCEPT_SHA256="));
  const Surroundings accepting{folder_ / "cache", mirror.url(), {accept.substr(0, accept.find('\n'))}};
  EXPECT_THAT(run_program(folder_.path(), arguments, accepting).err, AllOf(HasSubstr("MIT"), HasSubstr("2 faces")));
  EXPECT_THAT(run(arguments, nullptr).err, HasSubstr("2 faces"));

  arguments.insert(arguments.end(), {"--weights-dir", "mine"});
  EXPECT_THAT(run(arguments, &mirror, 1).err, HasSubstr("mine: weights are missing"));
  EXPECT_EQ(mirror.requests().size(), 2);
}

}  // namespace
}  // namespace gan::test
