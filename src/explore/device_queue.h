#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "explore/renderer.h"

namespace gan::explore {

/// Hands the work of many threads to the one that owns the device. A picture for a channel goes first and alone, and
/// takes the place of one that is still waiting there. Other pictures share batches, in the order in which they came.
/// A full queue, a dropped picture and a server that is stopping are Refusals.
class DeviceQueue {
 public:
  static constexpr size_t kMostWaiting = 48;

  /// The renderer must outlive it.
  explicit DeviceQueue(Renderer& renderer) : renderer_(renderer) {}

  /// Waits for the sample's picture. An empty `channel` is none.
  Drawing draw(generate::Sample sample, const std::string& channel = "");

  enum class Length { kShort, kLong };
  /// Has the device's thread do `work`. Long work must call `pause` often, and other long work waits for it to end.
  std::future<void> submit(Length length, std::function<void()> work);

  /// Does the work, on the thread that is to own the device, until `is_done` or an interrupt. What is then still
  /// waiting is refused.
  void run(const std::function<bool()>& is_done);

  /// Serves the others in the midst of long work, for at most as long as that work has had since its last pause.
  /// Throws a Refusal once the server is stopping.
  void pause();

 private:
  using Clock = std::chrono::steady_clock;

  struct Task {
    std::function<void()> work;
    std::promise<void> done{};
  };

  void check_room() const;
  bool has_short_work() const { return !tasks_.empty() || !live_.empty() || !batched_.empty(); }
  /// Does one piece of the short work, of which there must be some. It gives the lock up.
  void serve_short_work(std::unique_lock<std::mutex> lock);
  static void do_first(std::deque<Task>& tasks, std::unique_lock<std::mutex> lock);
  void close();

  Renderer& renderer_;
  std::function<bool()> is_stopping_;
  int live_in_a_row_ = 0;
  Clock::time_point resumed_;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::pair<std::string, PendingSample>> live_;
  std::deque<PendingSample> batched_;
  std::deque<Task> tasks_, long_tasks_;
  bool closed_ = false;
};

}  // namespace gan::explore
