#include <c10/core/impl/alloc_cpu.h>
#include <c10/util/Exception.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "base/log.h"
#include "base/progress.h"
#include "cli/failure.h"
#include "cli/output.h"
#include "tests/support/captured_log.h"

namespace gan::cli {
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
            "[........] 0/4\r\x1b[K"
            "[##......] 1/4  2.5 s each  0:08 left\r\x1b[K"
            "note\n"
            "[##......] 1/4  2.5 s each  0:08 left\r\x1b[K");
}

TEST(Progress, BytesAreShownInMegabytesAndAHeadStartIsNotSpeed) {
  const auto resumed = [] {
    Progress(100'000'000, std::nullopt, Progress::Unit::kBytes, 30'000'000).update(50'000'000, 10);
  };
  EXPECT_EQ(captured_log(resumed), "50.0/100.0 MB  2.0 MB/s  0:25 left\n");
}

TEST(Progress, WithoutATotalThereAreOnlyFigures) {
  EXPECT_EQ(captured_log([] { Progress(0, 80, Progress::Unit::kBytes).update(3'000'000, 2); }),
            "0.0 MB\r\x1b[K3.0 MB  1.5 MB/s\r\x1b[K");
}

TEST(Progress, TheBarNeverWraps) {
  EXPECT_EQ(captured_log([] { const Progress progress(1000, 11); }), "[.....] 0/\r\x1b[K");
}

TEST(Table, AlignsTextLeftAndNumbersRight) {
  EXPECT_EQ(format_table({{"Layer", "ms"}, {"L0", "12.5"}}, 1), "Layer    ms\nL0     12.5\n");
  EXPECT_EQ(format_table({{"a", "long"}, {"bb", "c"}}), "a   long\nbb  c\n");
}

TEST(Failure, OnlyBadUsageHasStatusTwo) {
  EXPECT_EQ(captured_log([] { EXPECT_EQ(report_failure(UsageError("flag")), 2); }), "error: flag\n");
  EXPECT_EQ(captured_log([] { EXPECT_EQ(report_failure(UserError("file")), 1); }), "error: file\n");
  EXPECT_THAT(captured_log([] { EXPECT_EQ(report_failure(std::bad_alloc()), 1); }),
              testing::HasSubstr("out of memory. Close other programs"));
}

TEST(Failure, LibtorchRunningOutOfMemorySaysWhatToDo) {
  try {
    c10::free_cpu(c10::alloc_cpu(size_t{1} << 60));
    FAIL() << "an exabyte was allocated";
  } catch (const std::exception& error) {
    EXPECT_EQ(captured_log([&] { report_failure(error); }), captured_log([] { report_failure(std::bad_alloc()); }));
  }
}

TEST(Failure, ALibtorchErrorLosesItsStackTrace) {
  const c10::Error error(c10::SourceLocation{"function", "file.cpp", 1}, "bad shape");
  ASSERT_THAT(error.what(), testing::HasSubstr("file.cpp"));
  EXPECT_EQ(captured_log([&] { report_failure(error); }), "error: bad shape\n");
}

}  // namespace
}  // namespace gan::cli
