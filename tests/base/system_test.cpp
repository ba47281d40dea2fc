#include "base/system.h"

#include <sched.h>

#include <cstdlib>
#include <thread>

#include "base/temporary_folder.h"
#include "tests/support/files.h"
#include "tests/support/variable.h"

namespace gan {
namespace {

using test::Variable;

TEST(System, TheCacheFolderFollowsTheMostSpecificVariable) {
  const Variable home("HOME", "/home");
  const Variable no_cache("XDG_CACHE_HOME", "");
  const Variable no_choice("GAN_GENERATE_CACHE", "");
  EXPECT_EQ(cache_folder(), "/home/.cache/gan-generate");
  const Variable no_home("HOME", "");
  EXPECT_EQ(cache_folder(), std::nullopt);
  const Variable cache("XDG_CACHE_HOME", "/cache");
  EXPECT_EQ(cache_folder(), "/cache/gan-generate");
  const Variable choice("GAN_GENERATE_CACHE", "/chosen");
  EXPECT_EQ(cache_folder(), "/chosen");
}

TEST(System, ATemporaryFolderIsInTmpdirAndGoesWithItsFiles) {
  const test::TempDir parent;
  const Variable chosen("TMPDIR", parent.path().c_str());
  {
    const TemporaryFolder folder;
    EXPECT_EQ(folder.path().parent_path(), parent.path());
    test::write_bytes(folder.path() / "file", "x");
  }
  EXPECT_TRUE(std::filesystem::is_empty(parent.path()));

  const Variable absent("TMPDIR", (parent / "absent").c_str());
  EXPECT_THAT([] { const TemporaryFolder folder; }, test::FailsWith("absent", "Set TMPDIR"));
}

TEST(System, UsableCoresFollowTheAffinityMask) {
  std::jthread([] {
    cpu_set_t one_core{};
    CPU_SET(sched_getcpu(), &one_core);
    ASSERT_EQ(sched_setaffinity(0, sizeof one_core, &one_core), 0);
    EXPECT_EQ(usable_cores(), 1);
  }).join();
}

TEST(System, MemoryIsCountedInBytes) { EXPECT_GT(peak_resident_bytes(), 1 << 20); }

TEST(System, AFileIsNoTerminal) {
  std::FILE* file = std::tmpfile();
  ASSERT_NE(file, nullptr);
  EXPECT_EQ(terminal_columns(file), std::nullopt);
  std::fclose(file);
}

}  // namespace
}  // namespace gan
