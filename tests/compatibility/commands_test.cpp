// Holds the program to the models and the command lines in version1/. See docs/compatibility.md before changing those.
#include "base/text.h"
#include "tests/cli/program_test.h"

namespace gan::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::vector<std::string> words(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ' ');
  return text.empty() ? std::vector<std::string>() : std::vector<std::string>(parts.begin(), parts.end());
}

class Version1 : public Program {
 protected:
  Version1() {
    fs::copy(test::source_path("tests/compatibility/version1"), folder_.path(), fs::copy_options::recursive);
  }

  json read(const std::string& name) const { return json::parse(test::read_bytes(folder_ / name)); }
};

TEST_F(Version1, EveryFlagIsStillThere) {
  const json commands = read("flags.json");
  for (const auto& [command, flags] : commands.items()) {
    const std::string help = run(words(std::string(trim(command + " --help")))).out;
    for (const std::string& flag : words(flags))
      EXPECT_THAT(help, testing::ContainsRegex("[ ,]" + flag + "[ ,]")) << command;
  }
}

// A run may use the files of those before it.
TEST_F(Version1, EveryRunGivesItsStatusKeysAndFiles) {
  for (const json& expected : read("runs.json")) {
    SCOPED_TRACE(expected["arguments"]);
    const test::Outcome outcome = run(words(expected["arguments"]), expected.value("status", 0));
    for (const std::string& key : words(expected.value("keys", ""))) {
      EXPECT_TRUE(json_lines(outcome).at(0).contains(key)) << key;
    }
    const json files = expected.value("files", json::object());
    for (const auto& [name, picture] : files.items()) {
      ASSERT_TRUE(fs::is_regular_file(folder_ / name)) << name;
      if (picture.is_null()) continue;
      const test::Picture original = test::read_png(folder_ / "expected" / picture.get<std::string>());
      EXPECT_LE(test::compare(test::read_png(folder_ / name).pixels, original.pixels).worst, 1) << name;
    }
  }
}

}  // namespace
}  // namespace gan::cli
