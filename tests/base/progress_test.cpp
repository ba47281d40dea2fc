#include "base/progress.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/files.h"
#include "base/log.h"
#include "tests/support/captured_log.h"

namespace gan {
namespace {

using test::captured_log;

TEST(Progress, ALogGetsAPlainLineNowAndThen) {
  const auto run = [] {
    Progress progress(10000, std::nullopt);
    for (int done = 1; done <= 50; ++done) progress.update(done, done / 2.0);
  };
  EXPECT_EQ(captured_log(run), "20/10000  2.0/s  1:23:10 left\n40/10000  2.0/s  1:23:00 left\n");
}

TEST(Progress, ATerminalGetsABarThatStepsAsideForMessages) {
  const auto run = [] {
    Progress progress(4, 53);
    progress.update(1, 2.5);
    log::info("note");
  };
  EXPECT_EQ(captured_log(run),
            "[........] 0/4\r\r\x1b[K"
            "[##......] 1/4  2.5 s each  0:08 left\r\r\x1b[K"
            "note\n"
            "[##......] 1/4  2.5 s each  0:08 left\r\r\x1b[K");
}

TEST(Progress, BytesAreShownInMegabytesAndAHeadStartIsNotSpeed) {
  const auto resumed = [] {
    Progress(100'000'000, std::nullopt, Progress::Unit::kBytes, 30'000'000).update(50'000'000, 10);
  };
  EXPECT_EQ(captured_log(resumed), "50.0/100.0 MB  2.0 MB/s  0:25 left\n");
}

TEST(Progress, WithoutATotalThereAreOnlyFigures) {
  EXPECT_EQ(captured_log([] { Progress(0, 80, Progress::Unit::kBytes).update(3'000'000, 2); }),
            "0.0 MB\r\r\x1b[K3.0 MB  1.5 MB/s\r\r\x1b[K");
}

TEST(Progress, TheBarNeverWrapsInATerminalThatIsNarrowed) {
  const Descriptor terminal(::posix_openpt(O_RDWR | O_NOCTTY));
  if (terminal.get() < 0 || ::unlockpt(terminal.get()) != 0) GTEST_SKIP() << "no pseudo-terminal";
  const auto resize = [&](uint16_t columns) {
    const winsize size{24, columns, 0, 0};
    ::ioctl(terminal.get(), TIOCSWINSZ, &size);
  };
  ::setenv("TERM", "xterm", 1);
  const Descriptor before(::dup(STDERR_FILENO));
  ::dup2(Descriptor(::open(::ptsname(terminal.get()), O_WRONLY | O_NOCTTY)).get(), STDERR_FILENO);
  {
    resize(60);
    Progress progress(4, 60);
    resize(13);
    log::info("note");
    progress.update(2, 1);
  }
  ::dup2(before.get(), STDERR_FILENO);
  std::string shown;
  for (char c = 0; ::read(terminal.get(), &c, 1) == 1;) shown += c;
  EXPECT_EQ(shown,
            "[...............] 0/4\r\r\x1b[J\r\x1b[K"
            "note\r\n[...........\r\r\x1b[K"
            "[##...] 2/4 \r\r\x1b[K");
}

}  // namespace
}  // namespace gan
