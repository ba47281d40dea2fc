#include "base/log.h"

#include "tests/support/captured_log.h"

namespace gan::log {
namespace {

void log_at_every_level() {
  debug("d");
  info("{i}");
  warning("w");
  error("e");
}

TEST(Log, DropsWhatIsBelowTheLevel) {
  EXPECT_EQ(test::captured_log(log_at_every_level), "{i}\nwarning: w\nerror: e\n");
  set_level(Level::kWarning);
  EXPECT_EQ(test::captured_log(log_at_every_level), "warning: w\nerror: e\n");
  set_level(Level::kDebug);
  EXPECT_EQ(test::captured_log(log_at_every_level), "d\n{i}\nwarning: w\nerror: e\n");
  set_level(Level::kInfo);
}

TEST(Log, ALineFeedCannotStartAnotherMessage) {
  EXPECT_EQ(test::captured_log([] { info("a\nerror: b"); }), "a\n  error: b\n");
}

TEST(Log, AMessageErasesTheStatusLineAndDrawsItAgain) {
  EXPECT_EQ(test::captured_log([] { set_status_line("1/2"); }), "1/2\r");
  EXPECT_EQ(test::captured_log([] { info("note"); }), "\r\x1b[Knote\n1/2\r");
  EXPECT_EQ(test::captured_log([] { set_status_line(""); }), "\r\x1b[K");
  EXPECT_EQ(test::captured_log([] { info("note"); }), "note\n");
}

}  // namespace
}  // namespace gan::log
