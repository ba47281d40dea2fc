#pragma once

#include <nlohmann/json.hpp>

#include <sstream>

#include "base/text.h"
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
    test::Outcome outcome = test::run_program(folder_.path(), arguments, surroundings_);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome;
  }

  void expect_picture(const std::string& written, const std::string& expected) const {
    EXPECT_LE(test::compare(test::read_png(folder_ / written).pixels, test::read_png(sample(expected)).pixels).worst,
              1);
  }

  /// Runs a command line that has no blanks in its words, with `more` words after them.
  test::Outcome type(const std::string& line, const std::vector<std::string>& more = {}, int status = 0) const {
    const std::vector<std::string_view> words = split(line, ' ');
    std::vector<std::string> arguments(words.begin(), words.end());
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run(arguments, status);
  }

  nlohmann::json record_of(const std::string& file) const { return json_lines(run({"info", file, "--json"})).at(0); }

  /// The largest difference between two PNG files.
  int levels_between(const std::string& first, const std::string& second) const {
    return test::compare(test::read_png(folder_ / first).pixels, test::read_png(folder_ / second).pixels).worst;
  }

  /// Puts a script on the PATH as ffmpeg, which has the encoders libx264 and ffv1.
  test::Surroundings with_ffmpeg(const std::string& commands) const {
    test::write_bytes(tools_ / "ffmpeg", R"(#!/bin/sh
PATH=/usr/bin:/bin
case "$*" in *-encoders) printf ' V..... = Video\n V....D libx264  H.264\n V.S... ffv1  FFV1\n A..... aac  AAC\n'; exit;; esac
)" + commands);
    std::filesystem::permissions(tools_ / "ffmpeg", std::filesystem::perms::owner_all);
    return {.variables = {"PATH=" + tools_.path().string()}};
  }

  bool wrote_nothing() const { return std::filesystem::is_empty(folder_.path()); }

  test::TempDir folder_, tools_;
  test::Surroundings surroundings_;
  std::string small_model_ = sample("checkpoints/sg3_t.pkl");
};

}  // namespace gan::cli
