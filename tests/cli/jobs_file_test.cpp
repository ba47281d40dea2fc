#include "cli/jobs_file.h"

#include "tests/cli/text_forms.h"
#include "tests/support/files.h"

namespace gan::cli {
namespace {

using generate::JobLine;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<JobLine> read(const std::string& text, const generate::Request& defaults = {}) {
  const test::TempDir folder;
  test::write_bytes(folder / "jobs", text);
  JobsFile file(folder / "jobs", defaults);
  const generate::JobLines source = file.lines();
  std::vector<JobLine> lines;
  while (std::optional<JobLine> line = source.next(true)) lines.push_back(*std::move(line));
  EXPECT_EQ(source.count, std::ssize(lines));
  return lines;
}

TEST(JobsFile, IsReadAlikeHoweverItWasSaved) {
  for (const std::string& form :
       saved_forms("{\"seed\": 7, \"output\": \"été.png\"}\n\n\n{seed: 1}\n{\"rotate\": -5}\n")) {
    const std::vector<JobLine> lines = read(form);
    ASSERT_EQ(lines.size(), 3U);
    EXPECT_EQ(lines[0].request.seeds->text(), "7");
    EXPECT_EQ(lines[0].output, "été.png");
    EXPECT_EQ(lines[1].number, 4);
    EXPECT_THAT(lines[1].error, HasSubstr("column 2 is not valid JSON"));
    EXPECT_EQ(lines[2].request.settings.rotate, -5);
    EXPECT_TRUE(lines[2].error.empty() && lines[2].output.empty() && !lines[2].request.seeds);
  }
}

TEST(JobsFile, ALineWinsOverTheCommandLineAndLeavesTheNextAlone) {
  generate::Request defaults;
  defaults.settings.truncation = 0.5;
  defaults.latents = {generate::LatentSpace::kW, std::vector<std::filesystem::path>{"w.npz"}};
  const std::vector<JobLine> lines = read("{\"trunc\": 2, \"seed\": 3}\n{\"index\": 4}\n", defaults);
  EXPECT_EQ(lines.at(0).request.settings.truncation, 2);
  EXPECT_FALSE(lines.at(0).request.latents);
  EXPECT_EQ(lines.at(1).request.settings.truncation, 0.5);
  EXPECT_TRUE(lines.at(1).request.latents);
}

TEST(JobsFile, ALineMayHoldItsLatent) {
  const generate::GivenLatents latents =
      read(R"({"projected_w": [[1, 2, 3], [4, 5, 6.5]]})").at(0).request.latents.value();
  const auto& array = std::get<checkpoint::Array>(latents.source);
  EXPECT_EQ(latents.space, generate::LatentSpace::kW);
  EXPECT_THAT(array.shape, ElementsAre(2, 3));
  EXPECT_EQ(array.data.get()[5], 6.5);
}

TEST(JobsFile, ABadLineSaysWhatIsWrong) {
  const std::pair<std::string, const char*> cases[] = {
      {R"({"seed": -1})", "seed: '-1' is not a seed"},
      {R"({"seed": 1.5})", "'1.5' is not a seed"},
      {R"({"network": "a.pkl"})", "there is no key 'network'"},
      {R"({"z": [[1, 2], [3]]})", "z: this is not a list of numbers"},
      {R"({"rotate": 1e999})", "too large"},
      {R"({"z": [1], "projected_w": "a.npz"})", "both z and projected_w"},
      {"[", "one object a line"},
      {"7", "no JSON object"},
      {"{\"z\":" + std::string(100000, '[') + std::string(100000, ']') + "}", "z: this is not a list of numbers"},
      {std::string(2 << 20, 'x'), "longer than 1 MiB"}};
  for (const auto& [line, message] : cases) EXPECT_THAT(read(line).at(0).error, HasSubstr(message));
}

}  // namespace
}  // namespace gan::cli
