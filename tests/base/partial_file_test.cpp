#include "base/partial_file.h"

#include <csignal>

#include "tests/support/files.h"

namespace gan {
namespace {

TEST(PartialFile, OnlyThoseOfAProcessThatHasEndedAreCleared) {
  const test::TempDir folder;
  const auto die_writing = [&] {
    PartialFile file(folder / "lost");
    file.append("half");
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_writing(), testing::KilledBySignal(SIGKILL), "");
  test::write_bytes(folder / ".mine.part", "");
  PartialFile live(folder / "kept");
  live.append("whole");
  ASSERT_EQ(test::names_in(folder.path()).size(), 3U);

  prepare_folder(folder.path());
  live.publish();
  EXPECT_THAT(test::names_in(folder.path()), testing::ElementsAre(".mine.part", "kept"));
  EXPECT_EQ(test::read_bytes(folder / "kept"), "whole");
}

}  // namespace
}  // namespace gan
