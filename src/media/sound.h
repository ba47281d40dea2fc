// The sound that goes into a video.
#pragma once

#include <filesystem>
#include <optional>

#include "media/ffmpeg.h"
#include "media/video_codec.h"

namespace gan::media {

/// The length of a file's first sound track. Throws a UserError if it has none.
double seconds_of_sound(const std::filesystem::path& path);

/// ffmpeg's arguments that add the sound of `source` as its second input, cut to `seconds`, and that map it to a video
/// of that format. A track is copied if the format can hold it. There are none if the source is silent.
ffmpeg::Arguments sound_arguments(const std::filesystem::path& source, VideoFormat format,
                                  std::optional<double> seconds);

}  // namespace gan::media
