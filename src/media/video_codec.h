// What a video file is made as: its container, and the codec that the user asks for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gan::media {

enum class VideoFormat { kMp4, kMov, kMatroska, kWebm, kGif };

/// The format that a file's extension names, in upper or lower case.
std::optional<VideoFormat> video_format_by_name(const std::filesystem::path& path);

struct VideoCodec {
  /// "h264", "hevc", "vp9", "prores", "ffv1", or any of ffmpeg's encoders. If it is empty, WebM holds VP9, a GIF is a
  /// GIF, and the others hold H.264.
  std::string name{};
  std::optional<int> crf{};
  std::string preset{};

  /// The extension of a file that can hold it, such as ".mov".
  std::string extension() const;
  /// The same codec without what makes no difference in that format, as a record has it.
  VideoCodec without_defaults(VideoFormat format) const;
  bool operator==(const VideoCodec&) const = default;
};

/// Throws a UserError that names `video` unless there is an ffmpeg that can make it, before any work is done for it.
void check_encoder(const std::filesystem::path& video, const VideoCodec& codec = {});

}  // namespace gan::media
