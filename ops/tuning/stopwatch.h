#pragma once

#include <c10/core/Device.h>
#include <c10/core/Event.h>

#include <chrono>
#include <vector>

namespace gan::ops::tuning {

/// Times work as its device does it, without waiting between laps. It starts when it is made.
class Stopwatch {
 public:
  explicit Stopwatch(c10::Device device);

  /// Whether work on the device can be timed now. It cannot while the device's current stream is being captured in a
  /// graph.
  static bool can_time(c10::Device device);

  /// Ends a lap after the work that is now on the current stream.
  void lap();

  /// Waits for the last lap, and gives the length of each.
  std::vector<double> milliseconds() const;

 private:
  c10::Device device_;
  std::vector<c10::Event> events_;                            // on a GPU
  std::vector<std::chrono::steady_clock::time_point> times_;  // on the CPU
};

}  // namespace gan::ops::tuning
