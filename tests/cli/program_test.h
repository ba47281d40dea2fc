#pragma once

#include <nlohmann/json.hpp>

#include <sstream>

#include "tests/cli/program.h"
#include "tests/support/files.h"
#include "tests/support/picture.h"

namespace gan::cli {

inline std::string sample(const std::string& name) {
  return std::filesystem::absolute(test::source_path("tests/data/" + name));
}

inline std::vector<nlohmann::json> json_lines(const test::Outcome& outcome) {
  std::vector<nlohmann::json> objects;
  std::istringstream in(outcome.out);
  for (std::string line; std::getline(in, line);) objects.push_back(nlohmann::json::parse(line));
  return objects;
}

class Program : public testing::Test {
 protected:
  /// Expects `status`.
  test::Outcome run(const std::vector<std::string>& arguments, int status = 0) const {
    test::Outcome outcome = test::run_program(folder_.path(), arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome;
  }

  void expect_picture(const std::string& written, const std::string& expected) const {
    EXPECT_LE(test::compare(test::read_png(folder_ / written).pixels, test::read_png(sample(expected)).pixels).worst,
              1);
  }

  /// Puts a script on the PATH as ffmpeg.
  test::Surroundings with_ffmpeg(const std::string& commands) const {
    test::write_bytes(tools_ / "ffmpeg", "#!/bin/sh\nPATH=/usr/bin:/bin\n" + commands);
    std::filesystem::permissions(tools_ / "ffmpeg", std::filesystem::perms::owner_all);
    return {.variables = {"PATH=" + tools_.path().string()}};
  }

  bool wrote_nothing() const { return std::filesystem::is_empty(folder_.path()); }

  test::TempDir folder_, tools_;
  std::string small_model_ = sample("checkpoints/sg3_t.pkl");
};

}  // namespace gan::cli
