// What a new video takes from another file: its sound, and from its original also subtitles, chapters, title and date.
#pragma once

#include "media/ffmpeg.h"
#include "media/video.h"

namespace gan::media {

/// ffmpeg's arguments that add `settings.audio_source` after the frames' input, and map what is taken from it. `video`
/// is what ffmpeg::describe_video gives for that file. What has to be left out is named in the log.
ffmpeg::Arguments source_arguments(const VideoWriter::Settings& settings, const ffmpeg::Section& video);

}  // namespace gan::media
