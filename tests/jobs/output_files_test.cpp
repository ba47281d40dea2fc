#include "jobs/output_files.h"

#include <sys/stat.h>

#include <future>

#include "media/encode_picture.h"
#include "tests/support/captured_log.h"
#include "tests/support/files.h"

namespace gan::jobs {
namespace {

namespace fs = std::filesystem;
using test::captured_log;
using test::read_bytes;
using test::write_bytes;
using testing::ElementsAre;
using testing::HasSubstr;

class Rule : public testing::Test {
 protected:
  /// One run that writes these names with that record, and its log.
  std::string write(const std::vector<std::string>& names, const Provenance& record = {{"seed", 1}}) const {
    return captured_log([&] {
      OutputFiles files(options_);
      for (const std::string& name : names) {
        const media::Picture dot{1, 1, 1, 8, {7}};
        files.write(folder_ / name, record, media::encode_picture(name, dot, media::Format::kPng, to_text(record)));
      }
    });
  }

  std::vector<std::string> names() const { return test::names_in(folder_.path()); }

  test::TempDir folder_;
  OutputOptions options_;
};

TEST_F(Rule, BackupsAreNumberedAndWarnedOfOnce) {
  for (const char* content : {"first", "second"}) {
    for (const char* name : {"a", "b"}) write_bytes(folder_ / name, content);
    const std::string log = write({"a", "b"});
    EXPECT_THAT(log, testing::AllOf(HasSubstr("warning: "), HasSubstr("--overwrite"), HasSubstr("Kept 2 files")));
    EXPECT_EQ(log.find("warning"), log.rfind("warning"));
  }
  EXPECT_THAT(names(), ElementsAre("a", "a.~1~", "a.~2~", "b", "b.~1~", "b.~2~"));
  EXPECT_EQ(read_bytes(folder_ / "a.~1~") + read_bytes(folder_ / "b.~2~"), "firstsecond");
}

TEST_F(Rule, AnEmptyFileAndOurOwnAreReplacedEvenIfCutShort) {
  write_bytes(folder_ / "a", "");
  EXPECT_EQ(write({"a", "b"}), "");
  fs::resize_file(folder_ / "b", fs::file_size(folder_ / "b") - 20);
  EXPECT_EQ(write({"a", "b"}), "");
  EXPECT_THAT(write({"a", "b"}, {{"seed", 2}}), HasSubstr("Replaced 2 files made with other settings"));
  EXPECT_THAT(names(), ElementsAre("a", "b"));
}

TEST_F(Rule, WhatWasMadeFromAnotherInputIsKeptWhateverTheInputIsCalled) {
  write({"a"}, {{"input", "old.jpg"}, {kInputDigest, "1"}});
  EXPECT_EQ(write({"a"}, {{"input", "renamed.jpg"}, {kInputDigest, "1"}}), "");
  EXPECT_THAT(write({"a"}, {{"input", "renamed.jpg"}, {kInputDigest, "2"}}), HasSubstr("made from another input"));
  write({"a"}, {{"seed", 1}});
  EXPECT_THAT(names(), ElementsAre("a", "a.~1~", "a.~2~"));
}

TEST_F(Rule, OverwriteKeepsNoBackupButSparesAnInputByAnyPath) {
  options_.overwrite = true;
  options_.inputs = {folder_ / "input"};
  for (const char* name : {"a", "input"}) write_bytes(folder_ / name, "mine");
  fs::create_symlink("input", folder_ / "link");
  fs::create_hard_link(folder_ / "input", folder_ / "twin");
  write({"a"});
  for (const char* name : {"./input", "link", "twin"}) {
    EXPECT_THAT([&] { write({name}); }, test::FailsWith("this is an input"));
  }
  EXPECT_THAT(names(), ElementsAre("a", "input", "link", "twin"));
  EXPECT_EQ(read_bytes(folder_ / "input"), "mine");
}

TEST_F(Rule, ANamedPipeGetsTheFileAndStays) {
  ASSERT_EQ(::mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  std::future<std::string> received = std::async(std::launch::async, read_bytes, folder_ / "pipe");
  write({"pipe", "file"});
  EXPECT_EQ(received.get(), read_bytes(folder_ / "file"));
  EXPECT_TRUE(fs::is_fifo(folder_ / "pipe"));
  EXPECT_THAT(names(), ElementsAre("file", "pipe"));
}

}  // namespace
}  // namespace gan::jobs
