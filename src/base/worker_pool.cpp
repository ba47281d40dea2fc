#include "base/worker_pool.h"

namespace gan {

WorkerPool::~WorkerPool() { join(); }

void WorkerPool::post(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return tasks_.size() < capacity_; });
  if (failure_) std::rethrow_exception(failure_);
  if (tasks_.size() + busy_ >= threads_.size() && threads_.size() < most_threads_) start_thread();
  tasks_.push_back(std::move(task));
  has_task_.notify_one();
}

void WorkerPool::start_thread() {
  try {
    threads_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    if (threads_.empty()) throw;
    most_threads_ = threads_.size();  // Those that did start will do.
  }
}

void WorkerPool::finish() {
  join();
  if (failure_) std::rethrow_exception(failure_);
}

void WorkerPool::join() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  has_task_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void WorkerPool::work() {
  for (;;) {
    std::unique_lock lock(mutex_);
    has_task_.wait(lock, [&] { return closed_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    has_room_.notify_one();
    ++busy_;
    lock.unlock();
    try {
      task();
    } catch (...) {
      const std::scoped_lock failing(mutex_);
      if (!failure_) failure_ = std::current_exception();
      tasks_.clear();
      has_room_.notify_all();
    }
    --busy_;
  }
}

}  // namespace gan
