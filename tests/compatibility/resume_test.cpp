// Holds --resume to the files in version1/rendered/, which commit e3e8437 made with the command lines in resumed.json.
#include "base/text.h"
#include "tests/cli/program_test.h"

namespace gan::cli {
namespace {

using Version1Files = Program;

TEST_F(Version1Files, ResumeSkipsThemAll) {
  std::filesystem::copy(test::source_path("tests/compatibility/version1"), folder_.path(),
                        std::filesystem::copy_options::recursive);
  for (const nlohmann::json& command : nlohmann::json::parse(test::read_bytes(folder_ / "resumed.json"))) {
    SCOPED_TRACE(command);
    const std::string line = command.get<std::string>() + " --resume --json";
    const std::vector<std::string_view> parts = split(line, ' ');
    const std::vector<nlohmann::json> results = json_lines(run({parts.begin(), parts.end()}));
    EXPECT_FALSE(results.empty());
    for (const nlohmann::json& result : results) EXPECT_TRUE(result.value("skipped", false)) << result;
  }
}

}  // namespace
}  // namespace gan::cli
