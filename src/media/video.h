// Video, a frame at a time, through the ffmpeg and ffprobe programs on the PATH. Failures are UserErrors that name the
// file and quote ffmpeg. An object serves one thread at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "media/picture.h"

namespace gan {
class PartialFile;
class Process;
}  // namespace gan

namespace gan::media {

/// Gives each frame of the first video stream once, however the frames are timed.
class VideoReader {
 public:
  explicit VideoReader(const std::filesystem::path& path);
  ~VideoReader();

  /// The source's average frame rate, in the form that ffmpeg takes, such as "30000/1001".
  const std::string& frame_rate() const { return frame_rate_; }
  /// An estimate of the number of frames, for showing progress.
  std::optional<int64_t> frames() const { return frames_; }

  /// The next frame, or std::nullopt at the end: 8-bit RGB, upright, with square pixels, and of the first frame's size.
  /// Throws if ffmpeg failed or found no frame; damage that it could read past is a warning.
  std::optional<Picture> next();

 private:
  void finish(bool inside_frame);

  std::filesystem::path path_;
  std::string frame_rate_;
  std::optional<int64_t> frames_;
  bool gave_frame_ = false;
  std::unique_ptr<Process> ffmpeg_;  // null once it has ended
};

/// MP4, MOV and Matroska hold H.264, for which an odd side grows by one pixel that repeats the edge, and alpha is put
/// over white. WebM holds VP9.
enum class VideoFormat { kMp4, kMov, kMatroska, kWebm, kGif };

/// The format that a file's extension names, in upper or lower case.
std::optional<VideoFormat> video_format_by_name(const std::filesystem::path& path);

/// Throws the UserError that a VideoWriter would if there is no ffmpeg, before any work is done for it.
void require_ffmpeg(const std::filesystem::path& video);

struct Encoding;

class VideoWriter {
 public:
  struct Settings {
    int width, height;
    std::string frame_rate;
    /// A file whose sound tracks, if it has any, are copied, or encoded as AAC if MP4 cannot hold them.
    std::filesystem::path audio_source{};
    VideoFormat format = VideoFormat::kMp4;
    int channels = 3;
  };

  VideoWriter(const std::filesystem::path& path, const Settings& settings);
  /// Unless finish() succeeded, kills ffmpeg and leaves no file.
  ~VideoWriter();

  /// Appends a frame. Throws std::invalid_argument unless it is 8-bit and has the settings' size and channels.
  void write(const PictureView& frame);
  void write(const Picture& frame) { write(view_of(frame)); }
  /// Completes the video, with `note` in it unless that is empty. Only now does the file appear under its name. A named
  /// pipe or a device has been getting the video as it was encoded, and gets no note.
  void finish(std::string_view note = {});

 private:
  [[noreturn]] void fail(const std::string& failure, const std::string& last_words) const;

  std::filesystem::path path_;
  VideoFormat format_;
  int width_, height_, channels_;
  std::unique_ptr<const Encoding> encoding_;
  bool has_frame_ = false;
  std::unique_ptr<PartialFile> partial_;  // null for a pipe or a device
  std::unique_ptr<Process> ffmpeg_;       // null once it has ended; last, so that it dies before its file is removed
};

}  // namespace gan::media
