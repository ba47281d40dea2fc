// YUV4MPEG2, the form in which ffmpeg, x264 and mpv take frames from a pipe.
#pragma once

#include <ostream>
#include <string_view>

#include "media/video.h"

namespace gan::media {

class Y4mWriter {
 public:
  Y4mWriter(std::ostream& out, int width, int height, double frames_a_second);

  /// The stream cannot say its matrix, and its readers take BT.601.
  Planes planes() const { return planes_; }

  /// Throws a UserError if the stream takes no more.
  void write_planes(std::string_view bytes);

 private:
  std::ostream& out_;
  Planes planes_;
};

}  // namespace gan::media
