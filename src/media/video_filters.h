// How a video's frames become progressive 8-bit RGB with square pixels.
#pragma once

#include <filesystem>

#include "media/ffmpeg.h"

namespace gan::media {

/// ffmpeg's input options for the video that ffmpeg::describe_video gave.
ffmpeg::Arguments decoder_options(const ffmpeg::Section& video);

/// ffmpeg's filters for that video. Deinterlacing and tone mapping are noted in the log.
std::string filters_for(const std::filesystem::path& path, const ffmpeg::Section& video);

}  // namespace gan::media
