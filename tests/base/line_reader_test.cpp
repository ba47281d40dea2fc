#include "base/line_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/files.h"

namespace gan {
namespace {

TEST(LineReader, ACharacterOrALineEndMayBeSplitBetweenReads) {
  const test::TempDir folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const Descriptor writer(open((folder / "pipe").c_str(), O_RDWR));
  LineReader reader(folder / "pipe");
  // In UTF-16: an emoji and CRLF, then b and LF.
  const std::string_view bytes("\xFF\xFE\x3D\xD8\x00\xDE\r\0\n\0b\0\n\0", 14);
  std::vector<std::pair<int64_t, std::string>> lines;
  for (const char byte : bytes) {
    ASSERT_EQ(write(writer.get(), &byte, 1), 1);
    while (const auto line = reader.next(/*wait=*/false)) lines.emplace_back(line->number, line->text);
  }
  EXPECT_THAT(lines, testing::ElementsAre(testing::Pair(1, "\xF0\x9F\x98\x80"), testing::Pair(2, "b")));
}

TEST(LineReader, NamesAFileThatCannotBeRead) {
  const test::TempDir folder;
  EXPECT_THAT([&] { LineReader(folder / "absent").next(); }, test::FailsWith("absent"));
  EXPECT_THAT([&] { LineReader(folder.path()).next(); }, test::FailsWith(folder.path().string()));
}

}  // namespace
}  // namespace gan
