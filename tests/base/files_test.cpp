#include "base/files.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <fstream>

#include "base/mapped_file.h"
#include "tests/support/files.h"

namespace gan {
namespace {

using test::FailsWith;
using testing::ElementsAre;

std::vector<std::string> listing(const test::TempDir& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) names.push_back(entry.path().filename());
  return names;
}

/// Makes writes past `bytes` fail, as a full disk would.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  rlimit old_limit_{};
  sighandler_t old_handler_ = std::signal(SIGXFSZ, SIG_IGN);
};

TEST(WriteFile, ReplacesTheOldFile) {
  const test::TempDir folder;
  write_file(folder / "a", "old and longer");
  const Bytes old = map_file(folder / "a");
  write_file(folder / "a", "new");
  EXPECT_EQ(map_file(folder / "a").view, "new");
  EXPECT_EQ(old.view, "old and longer");
  EXPECT_THAT(listing(folder), ElementsAre("a"));
}

TEST(WriteFile, AFailureHalfWayKeepsTheOldFileAndLeavesNoPart) {
  const test::TempDir folder;
  write_file(folder / "a", "old");
  const auto write_too_much = [&] {
    const FileSizeLimit limit(100);
    write_file(folder / "a", std::string(200, 'x'));
  };
  EXPECT_THAT(write_too_much, FailsWith((folder / "a").string(), "cannot write"));
  EXPECT_EQ(map_file(folder / "a").view, "old");
  EXPECT_THAT(listing(folder), ElementsAre("a"));
}

TEST(WriteFile, TakesTheLongestName) {
  const test::TempDir folder;
  const std::string name(255, 'n');
  write_file(folder / name, "x");
  EXPECT_THAT(listing(folder), ElementsAre(name));
}

TEST(WriteFile, NamesAPathWithoutAFolder) {
  const test::TempDir folder;
  EXPECT_THAT([&] { write_file(folder / "no/a", "x"); }, FailsWith("no/a", "No such file", "Check the path"));
}

TEST(MapFile, AnEmptyFileHasNoBytes) {
  const test::TempDir folder;
  write_file(folder / "empty", "");
  EXPECT_EQ(map_file(folder / "empty").view, "");
}

TEST(MapFile, RefusesWhatIsNotARegularFileWithoutWaiting) {
  const test::TempDir folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT([&] { map_file(folder / "pipe"); }, FailsWith("pipe", "regular file"));
  EXPECT_THAT([&] { map_file(folder.path()); }, FailsWith("regular file"));
  EXPECT_THAT([&] { map_file(folder / "absent"); }, FailsWith("absent", "No such file"));
}

TEST(ReleasePages, KeepsWhatTheBytesSay) {
  const test::TempDir folder;
  const auto content = std::make_shared<const std::string>(100'000, 'a');
  write_file(folder / "a", *content);
  for (const Bytes& whole : {map_file(folder / "a"), Bytes{*content, content}}) {
    release_pages({whole.view.substr(5), whole.owner});
    EXPECT_EQ(whole.view.find_first_not_of('a'), std::string_view::npos);
  }
}

TEST(ReleasePages, TakesAMappedFileOutOfResidentMemory) {
  const auto resident_pages = [] {
    int64_t total = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return resident;
  };
  constexpr int64_t kPages = 4096;
  const test::TempDir folder;
  write_file(folder / "a", std::string(kPages * 4096, 'a'));
  const Bytes bytes = map_file(folder / "a");
  ASSERT_EQ(bytes.view.find('b'), std::string_view::npos);
  const int64_t before = resident_pages();
  release_pages(bytes);
  EXPECT_LT(resident_pages(), before - kPages / 2);
}

TEST(MakeFolder, MakesParentsAndNamesAFileInTheWay) {
  const test::TempDir folder;
  make_folder(folder / "a/b");
  make_folder(folder / "a/b");
  write_file(folder / "a/b/file", "x");
  EXPECT_THAT([&] { make_folder(folder / "a/b/file"); }, FailsWith("a/b/file", "cannot make this folder"));
}

}  // namespace
}  // namespace gan
