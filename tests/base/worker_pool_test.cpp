#include "base/worker_pool.h"

#include <atomic>

#include "tests/support/files.h"

namespace gan::test {
namespace {

TEST(WorkerPool, DoesEveryTask) {
  std::atomic<int> sum = 0;
  WorkerPool pool(3, 2);
  for (int i = 1; i <= 1000; ++i) pool.post([&sum, i] { sum += i; });
  pool.finish();
  EXPECT_EQ(sum, 500500);
}

TEST(WorkerPool, APosterNeverGetsFurtherAheadThanTheQueue) {
  std::atomic<int> done = 0;
  WorkerPool pool(2, 3);
  for (int posted = 1; posted <= 1000; ++posted) {
    pool.post([&] { ++done; });
    ASSERT_LE(posted - done, 2 + 3);
  }
}

TEST(WorkerPool, AFailureReachesThePoster) {
  WorkerPool pool(2, 1);
  const auto post_forever = [&] {
    for (;;) pool.post([] { throw UserError("broken"); });
  };
  EXPECT_THAT(post_forever, FailsWith("broken"));
  EXPECT_THAT([&] { pool.finish(); }, FailsWith("broken"));
}

}  // namespace
}  // namespace gan::test
