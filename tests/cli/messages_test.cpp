#include <c10/core/impl/alloc_cpu.h>
#include <c10/util/Exception.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "base/log.h"
#include "cli/failure.h"
#include "cli/output.h"
#include "tests/support/captured_log.h"

namespace gan::cli {
namespace {

using test::captured_log;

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
