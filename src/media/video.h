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
#include "media/video_codec.h"

namespace gan {
class PartialFile;
class Process;
}  // namespace gan

namespace gan::media {

/// What a video must know of the one from whose frames it is made.
struct OriginalVideo {
  enum class Times {
    kIgnored,  ///< the new frames follow one another at the new frame rate
    kSteady,   ///< each is a whole number of steps of the frame rate
    kVariable,
  };

  Times times = Times::kSteady;
  double start = 0;                          ///< the first frame's time on the file's own clock, in seconds
  MetadataKept tags = MetadataKept::kBasic;  ///< the basic ones are the title and the recording date
};

/// Gives each frame of the first video stream once, however the frames are timed.
class VideoReader {
 public:
  explicit VideoReader(const std::filesystem::path& path);
  ~VideoReader();

  /// The source's average frame rate, in the form that ffmpeg takes, such as "30000/1001".
  const std::string& frame_rate() const { return frame_rate_; }
  /// An estimate of the number of frames, for showing progress.
  std::optional<int64_t> frames() const { return frames_; }

  /// The next frame, or std::nullopt at the end: 8-bit SDR RGB, progressive, upright, with square pixels, and of the
  /// first frame's size. Throws if ffmpeg failed or found no frame; damage that it could read past is a warning.
  std::optional<Picture> next();
  /// When the last frame that next() gave is shown, in seconds after the first.
  double time() const { return time_; }
  /// It is complete once next() has given a frame.
  const OriginalVideo& original() const { return original_; }
  /// Whether ffmpeg has read past damage, which is known once next() has come to the end.
  bool was_damaged() const { return was_damaged_; }

 private:
  void finish(bool inside_frame);

  std::filesystem::path path_;
  std::string frame_rate_;
  std::optional<int64_t> frames_;
  OriginalVideo original_;
  std::optional<double> first_time_;  // by ffmpeg's count; empty until there has been a frame
  double time_ = 0;
  bool was_damaged_ = false;
  std::unique_ptr<Process> ffmpeg_;  // null once it has ended
};

/// Planar Y'CbCr in the limited range, with chroma at every other column.
struct Planes {
  int width, height;  ///< which may be one more than the frames have
  bool half_height;   ///< 4:2:0, and otherwise 4:2:2
  int depth;          ///< 8, or 10 in the low bits of 16
  bool bt601;         ///< and otherwise BT.709
};

struct Encoding;
class TimedFrames;

/// For most codecs an odd side grows by one pixel that repeats the edge, and alpha is put over white.
class VideoWriter {
 public:
  struct Settings {
    int width, height;
    std::string frame_rate;
    std::filesystem::path audio_source{};  ///< a file whose sound tracks are taken, if it has any
    VideoFormat format = VideoFormat::kMp4;
    int channels = 3;
    VideoCodec codec{};
    std::optional<double> seconds{};  ///< the video's length, if it is known: the sound is cut to it
    bool offers_planes = false;       ///< the caller can convert its frames to YUV
    /// Set if the frames are made from those of `audio_source`, whose times, subtitles and tags are then kept too.
    std::optional<OriginalVideo> original{};
  };

  VideoWriter(const std::filesystem::path& path, const Settings& settings);
  /// Unless finish() succeeded, kills ffmpeg and leaves no file.
  ~VideoWriter();

  /// Appends a frame. Throws std::invalid_argument unless it is 8-bit and has the settings' size and channels.
  /// `seconds` is its VideoReader::time(), which counts if the original's times are kept.
  void write(const PictureView& frame, double seconds = 0);
  void write(const Picture& frame, double seconds = 0) { write(view_of(frame), seconds); }
  /// The form that the frames must have if the caller offers planes and the codec takes them. They then go to
  /// `write_planes`, and not to `write`.
  const std::optional<Planes>& planes() const { return planes_; }
  void write_planes(std::string_view bytes) { send(bytes); }
  /// Completes the video, with `provenance` in it unless that is empty. Only now does the file appear under its name. A
  /// named pipe or a device has been getting the video as it was encoded, and gets no provenance.
  void finish(std::string_view provenance = {});

 private:
  void send(std::string_view bytes);
  [[noreturn]] void fail(const std::string& failure, const std::string& last_words) const;

  std::filesystem::path path_;
  VideoFormat format_;
  int width_, height_, channels_;
  std::unique_ptr<const Encoding> encoding_;
  std::optional<Planes> planes_;
  std::unique_ptr<TimedFrames> timed_;  // null if the frames go to ffmpeg bare
  bool has_frame_ = false;
  std::unique_ptr<PartialFile> partial_;  // null for a pipe or a device
  std::unique_ptr<Process> ffmpeg_;       // null once it has ended; last, so that it dies before its file is removed
};

}  // namespace gan::media
