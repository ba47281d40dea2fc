#include "ops/cpu/threads.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <thread>

#include "ops/cpu_runtime.h"

namespace gan::ops::cpu {

int thread_count() { return at::in_parallel_region() ? 1 : at::get_num_threads(); }

int64_t tasks_for_balance() { return thread_count() == 1 ? 1 : 5 * thread_count(); }

void parallel_for(int64_t tasks, const std::function<void(int64_t task, int thread)>& run) {
  std::atomic<int64_t> next = 0;
  at::parallel_for(0, std::min<int64_t>(tasks, thread_count()), 1, [&](int64_t thread, int64_t /*end*/) {
    for (int64_t task = next++; task < tasks; task = next++) run(task, static_cast<int>(thread));
  });
}

// libgomp reads GOMP_SPINCOUNT before main starts. But as its manual says there, it all but stops spinning once it
// manages more threads than there are cores, and a second team that sleeps for ever brings that about.
void stop_spinning() {
  static std::once_flag once;
  if (thread_count() == 1) return;
  std::call_once(once, [] {
    std::promise<void> formed;
    const std::future<void> wait_for_team = formed.get_future();
    std::thread([formed = std::move(formed)]() mutable {
      parallel_for(thread_count(), [](int64_t, int) {});
      formed.set_value();
      for (;;) std::this_thread::sleep_for(std::chrono::hours(24));
    }).detach();
    wait_for_team.wait();
  });
}

}  // namespace gan::ops::cpu
