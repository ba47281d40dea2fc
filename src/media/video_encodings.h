// How each kind of video file is made: ffmpeg's options, and what the kind can hold.
#pragma once

#include <string>

#include "media/ffmpeg.h"
#include "media/video.h"

namespace gan::media {

struct Encoding {
  std::string title, encoder;  ///< its name in messages, and in ffmpeg
  int longest_side;
  bool needs_even_sides, holds_alpha;
  std::string yuv;  ///< the pixel format that the encoder gets; empty if it gets RGB
  /// ffmpeg's output options for the video stream and the container. The output's name comes right after them.
  ffmpeg::Arguments options;
};

/// Throws a UserError that names `video` if the format cannot hold the codec.
Encoding encoding_of(const std::filesystem::path& video, VideoFormat format, const VideoCodec& codec, bool has_alpha,
                     bool seekable);

/// The codecs that have a name of ours, each with its encoder's.
std::vector<std::pair<std::string, std::string>> named_codecs();

/// Whether the format can hold sound in that codec of ffmpeg's.
bool holds_sound(VideoFormat format, const std::string& codec);

/// The encoder that puts subtitles of that codec in the format, or "copy". It is empty if the format cannot hold them.
std::string subtitle_encoder(VideoFormat format, const std::string& codec);

}  // namespace gan::media
