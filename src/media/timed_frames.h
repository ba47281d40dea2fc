// Raw frames with their times, as a Matroska stream. ffmpeg's rawvideo input could only space them evenly.
#pragma once

#include <cstdint>
#include <string>

namespace gan::media {

class TimedFrames {
 public:
  /// The largest frame that ffmpeg reads from Matroska, in bytes.
  static constexpr size_t kLargestFrame = (size_t{256} << 20) - 4;

  /// Times are rounded to ticks. The frames are 8-bit gray or RGB, with or without alpha.
  TimedFrames(int width, int height, int channels, double frames_a_second, double ticks_a_second);

  /// The bytes that go before the next frame's pixels. A frame that is not later than the last is put one tick after
  /// it.
  std::string header(double seconds);

 private:
  std::string stream_header_;  // empty once it has been given out
  size_t frame_bytes_;
  double ticks_a_second_;
  double last_tick_ = -1;
};

}  // namespace gan::media
