#include "explore/device_queue.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "explore/http.h"

namespace gan::explore {
namespace {

Refusal stopping() { return {Status::kStopping, "the server is stopping."}; }

}  // namespace

void DeviceQueue::check_room() const {
  if (closed_) throw stopping();
  if (live_.size() + batched_.size() + tasks_.size() + long_tasks_.size() < kMostWaiting) return;
  throw Refusal(Status::kTooMany, concat(kMostWaiting, " requests are waiting already. Try again in a moment."));
}

Drawing DeviceQueue::draw(generate::Sample sample, const std::string& channel) {
  PendingSample pending{std::move(sample)};
  std::future<Drawing> drawing = pending.drawing.get_future();
  {
    const std::scoped_lock lock(mutex_);
    const auto stale = std::ranges::find(live_, channel, [](const auto& waiting) { return waiting.first; });
    if (stale != live_.end()) {
      std::exchange(stale->second, std::move(pending))
          .drawing.set_exception(std::make_exception_ptr(
              Refusal(Status::kConflict, "a newer request on this channel has taken its place.")));
    } else if (check_room(); channel.empty()) {
      batched_.push_back(std::move(pending));
    } else {
      live_.emplace_back(channel, std::move(pending));
    }
  }
  arrived_.notify_one();
  return drawing.get();
}

std::future<void> DeviceQueue::submit(Length length, std::function<void()> work) {
  const std::scoped_lock lock(mutex_);
  check_room();
  arrived_.notify_one();
  return (length == Length::kLong ? long_tasks_ : tasks_).emplace_back(Task{std::move(work)}).done.get_future();
}

void DeviceQueue::run(const std::function<bool()>& is_done) {
  constexpr auto kTimeBetweenChecks = std::chrono::milliseconds(50);
  is_stopping_ = [is_done] { return interrupted() || is_done(); };
  while (!is_stopping_()) {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, kTimeBetweenChecks, [&] { return has_short_work() || !long_tasks_.empty(); });
    if (!long_tasks_.empty()) {
      resumed_ = Clock::now();
      do_first(long_tasks_, std::move(lock));
    } else if (has_short_work()) {
      serve_short_work(std::move(lock));
    }
  }
  close();
}

void DeviceQueue::pause() {
  // A client sends its next request only once it has the answer to the last, so that is worth a short wait.
  constexpr auto kRoundTrip = std::chrono::milliseconds(30);
  const Clock::time_point end = Clock::now() + (Clock::now() - resumed_);
  for (Clock::time_point patience = Clock::now(); !is_stopping_();
       patience = std::min(end, Clock::now() + kRoundTrip)) {
    std::unique_lock lock(mutex_);
    if (!arrived_.wait_until(lock, patience, [&] { return has_short_work(); })) break;
    serve_short_work(std::move(lock));
    if (Clock::now() >= end) break;
  }
  resumed_ = Clock::now();
  if (is_stopping_()) throw stopping();
}

void DeviceQueue::serve_short_work(std::unique_lock<std::mutex> lock) {
  // A slider that never rests must not keep the thumbnails waiting for ever.
  constexpr int kMostLiveInARow = 4;
  if (!tasks_.empty()) {
    do_first(tasks_, std::move(lock));
    return;
  }
  std::vector<PendingSample> samples;
  if (!live_.empty() && (batched_.empty() || live_in_a_row_ < kMostLiveInARow)) {
    live_in_a_row_ = batched_.empty() ? 0 : live_in_a_row_ + 1;
    samples.push_back(std::move(live_.front().second));
    live_.pop_front();
  } else {
    live_in_a_row_ = 0;
    for (; !batched_.empty() && std::ssize(samples) < renderer_.batch(); batched_.pop_front())
      samples.push_back(std::move(batched_.front()));
  }
  lock.unlock();
  renderer_.draw(std::move(samples));
}

void DeviceQueue::do_first(std::deque<Task>& tasks, std::unique_lock<std::mutex> lock) {
  Task task = std::move(tasks.front());
  tasks.pop_front();
  lock.unlock();
  try {
    task.work();
    task.done.set_value();
  } catch (const std::exception&) {
    task.done.set_exception(std::current_exception());
  }
}

void DeviceQueue::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  const auto refuse = [](auto& promise) { promise.set_exception(std::make_exception_ptr(stopping())); };
  for (auto& [channel, pending] : std::exchange(live_, {})) refuse(pending.drawing);
  for (PendingSample& pending : std::exchange(batched_, {})) refuse(pending.drawing);
  for (Task& task : std::exchange(tasks_, {})) refuse(task.done);
  for (Task& task : std::exchange(long_tasks_, {})) refuse(task.done);
}

}  // namespace gan::explore
