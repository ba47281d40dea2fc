#include "cli/command_line.h"
#include "cli/convert.h"
#include "cli/faces.h"
#include "cli/render.h"
#include "cli/video.h"
#include "tests/cli/text_forms.h"
#include "tests/support/files.h"

namespace gan::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Config : public testing::Test {
 protected:
  template <typename Expected = RenderCommand>
  Expected parse(const std::string& text, std::vector<std::string> arguments = {}) const {
    test::write_bytes(folder_ / "a.json", text);
    arguments.insert(arguments.end(), {"--config", folder_ / "a.json"});
    return dynamic_cast<const Expected&>(*parse_command_line(arguments));
  }

 private:
  test::TempDir folder_;
};

TEST_F(Config, IsReadAlikeHoweverItWasSaved) {
  const std::string text = R"({
  // a comment
  "seeds": [1, 2.0, "5-6"], "trunc": 0.7, "noise_mode": "none",

  "--outdir": "été", "translate": [0.25, -1], "resume": true, "json": false, "class": null
}
)";
  for (const std::string& form : saved_forms(text)) {
    const RenderCommand command = parse(form);
    const generate::PictureSettings& settings = command.job.request.settings;
    EXPECT_EQ(command.job.request.seeds->text(), "1,2,5-6");
    EXPECT_THAT((std::array{settings.truncation, settings.translate_x, settings.translate_y}),
                ElementsAre(0.7, 0.25, -1));
    EXPECT_EQ(settings.noise_mode, models::NoiseMode::kNone);
    EXPECT_EQ(command.job.files.folder, "été");
    EXPECT_TRUE(command.job.files.resume && !command.reporting.json);
  }
}

TEST_F(Config, TheCommandLineWinsWhereverItStands) {
  const RenderCommand command = parse(R"({"seed": 1, "rotate": 5, "resume": true, "z": ["a.npy", "b.npy"]})",
                                      {"--seeds=2", "--resume=false", "--z", "c.npy"});
  EXPECT_EQ(command.job.request.seeds->text(), "2");
  EXPECT_EQ(command.job.request.settings.rotate, 5);
  EXPECT_FALSE(command.job.files.resume);
  EXPECT_THAT(std::get<0>(command.job.request.latents->source), ElementsAre("c.npy"));
  EXPECT_FALSE(parse(R"({"projected_w": "a.npz"})", {"--seed=5"}).job.request.latents);
  EXPECT_FALSE(parse(R"({"verbose": true})", {"--quiet"}).reporting.verbose);
  EXPECT_EQ(parse("{}", {"--outdir=--config"}).job.files.folder, "--config");
}

TEST_F(Config, EveryCommandTakesOne) {
  EXPECT_EQ(parse<VideoCommand>(R"({"w_frames": 9})", {"video"}).job.frames_between, 9);
  EXPECT_EQ(parse<RestoreCommand>(R"({"upscale": 3})", {"restore"}).job.settings.upscale, 3);
  EXPECT_EQ(parse<ConvertCommand>(R"({"set": {"conv_clamp": 9}})", {"convert", "a", "b"}).overrides.at("conv_clamp"),
            "9");
}

TEST_F(Config, AFaultIsBadUsageThatNamesTheFileAndThePlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"{\r\n\r\n  \"seed\": 1,\r\n}", "a.json: line 4, column 1 is not valid JSON"},
      {"{\"outdir\": \"\xE9t\xE9\"}", "is not UTF-8"},
      {"", "a.json: line 1"},
      {"[1]", "a.json: this is no JSON object"},
      {R"({"colour": 1})", "a.json: there is no key 'colour'"},
      {R"({"truncaton": 1})", "Did you mean truncation?"},
      {R"({"rotate": "left"})", R"(For example: "rotate": "15".)"},
      {R"({"config": "a.json"})", "there is no key 'config'"},
      {R"({"seeds": "5-3"})", "a.json: seeds: the range '5-3' runs backwards"},
      {R"({"outdir": true})", "outdir: this takes text or numbers, and no boolean"},
      {R"({"z": "a.npy", "projected_w": "b.npz"})", "a.json: it has both z and projected_w"},
      {R"({"seeds": []})", "seeds: the list is empty"},
      {R"({"outdir": "a\u0000b"})", "NUL"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { parse(bad.first); }, testing::ThrowsMessage<UsageError>(HasSubstr(bad.second)));
  }
  EXPECT_THAT([] { parse_command_line({"--config=absent.json"}); },
              testing::ThrowsMessage<UsageError>(HasSubstr("absent.json")));
}

}  // namespace
}  // namespace gan::cli
