#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gan {

/// Threads that take tasks from a bounded queue. The first exception that a task throws stops the pool: the tasks
/// still queued are dropped, and `post` and `finish` throw it.
class WorkerPool {
 public:
  /// A thread starts only when there is work for it.
  WorkerPool(int threads, size_t capacity) : most_threads_(threads), capacity_(capacity) {}
  /// Does the tasks that are queued.
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  /// Waits while the queue is full.
  void post(std::function<void()> task);

  /// Waits for every task. Nothing may be posted afterwards.
  void finish();

 private:
  void start_thread();
  void work();
  void join();

  size_t most_threads_, capacity_;
  std::atomic<size_t> busy_ = 0;
  std::mutex mutex_;
  std::condition_variable has_task_, has_room_;
  std::deque<std::function<void()>> tasks_;
  std::exception_ptr failure_;
  bool closed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace gan
