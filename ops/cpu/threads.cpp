#include "ops/cpu/threads.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <atomic>

namespace gan::ops::cpu {

int thread_count() { return at::in_parallel_region() ? 1 : at::get_num_threads(); }

int64_t tasks_for_balance() { return thread_count() == 1 ? 1 : 5 * thread_count(); }

void parallel_for(int64_t tasks, const std::function<void(int64_t task, int thread)>& run) {
  std::atomic<int64_t> next = 0;
  at::parallel_for(0, std::min<int64_t>(tasks, thread_count()), 1, [&](int64_t thread, int64_t /*end*/) {
    for (int64_t task = next++; task < tasks; task = next++) run(task, static_cast<int>(thread));
  });
}

}  // namespace gan::ops::cpu
