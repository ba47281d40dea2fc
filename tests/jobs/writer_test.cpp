#include "jobs/writer.h"

#include <future>

#include "tests/support/files.h"

namespace gan::jobs {
namespace {

class Writing : public testing::Test {
 protected:
  static Output numbered(int number) { return {.key = {{"number", number}}}; }
  static void fail(const Output&) { throw UserError("the disk is full."); }

  std::vector<int> reported_;
  Observer observer_{.finished = [this](const Output& output) { reported_.push_back(output.key["number"]); }};
};

TEST_F(Writing, ReportsInOrderWhateverFinishesFirst) {
  std::promise<void> last_saved;
  Writer writer(observer_, /*threads=*/2, /*capacity=*/2);
  writer.add(numbered(0), [&](const Output&) { last_saved.get_future().wait(); });
  writer.add({.key = {{"number", 1}}, .skipped = true}, fail);
  writer.add(numbered(2), fail);
  writer.add(numbered(3), [&](const Output&) { last_saved.set_value(); });
  EXPECT_EQ(writer.finish(), 1);
  EXPECT_THAT(reported_, testing::ElementsAre(0, 1, 2, 3));
}

TEST_F(Writing, StopsAfterSixteenFailedWritesInARowUnlessItMustKeepGoing) {
  const auto write = [&](bool keep_going, int one_succeeds_in) {
    Writer writer(observer_, /*threads=*/1, /*capacity=*/1, keep_going);
    for (int i = 1; i <= 64; ++i) writer.add(numbered(i), i % one_succeeds_in == 0 ? Writer::Work() : fail);
    return writer.finish();
  };
  EXPECT_EQ(write(false, 16), 60);
  EXPECT_EQ(write(true, 100), 64);
  EXPECT_THAT([&] { write(false, 17); }, test::FailsWith("16 files in a row", "the disk is full.", "--resume"));
}

TEST_F(Writing, AFailedAppendEndsTheJobAndAFailedSaveIsNotAppended) {
  int appended = 0;
  Writer writer(observer_, /*threads=*/2, /*capacity=*/2);
  writer.add(numbered(0), fail, [&](const Output&) { ++appended; });
  writer.add(numbered(1), {}, [&](const Output&) { ++appended; });
  writer.add(numbered(2), {}, fail);
  EXPECT_THAT([&] { writer.finish(); }, test::FailsWith("the disk is full."));
  EXPECT_EQ(appended, 1);
}

}  // namespace
}  // namespace gan::jobs
