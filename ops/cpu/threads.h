// Work for libtorch's thread pool, which at::set_num_threads governs.
#pragma once

#include <cstdint>
#include <functional>

namespace gan::ops::cpu {

/// The threads that parallel_for would use here: 1 inside another parallel region.
int thread_count();

/// How many tasks to cut a job into, at least, so that the threads finish at nearly the same time.
int64_t tasks_for_balance();

/// Calls run(task, thread) for each task in [0, tasks), with thread in [0, thread_count()). A thread takes the next
/// task when it is free.
void parallel_for(int64_t tasks, const std::function<void(int64_t task, int thread)>& run);

}  // namespace gan::ops::cpu
