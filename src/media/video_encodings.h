// How each kind of video file is made: ffmpeg's options, and what the kind can hold.
#pragma once

#include <string_view>

#include "media/ffmpeg.h"
#include "media/video.h"

namespace gan::media {

struct Encoding {
  std::string_view codec, library;  ///< their names in messages
  int longest_side;
  bool needs_even_sides, holds_alpha;
  /// ffmpeg's output options for the video stream and the container. The output's name comes right after them.
  ffmpeg::Arguments options;
};

Encoding encoding_of(VideoFormat format, bool has_alpha, bool seekable);

}  // namespace gan::media
