// Looping interpolations between keyframes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "media/video_codec.h"
#include "pipelines/generate/job.h"
#include "pipelines/generate/latent_path.h"

namespace gan::generate {

inline constexpr double kLongestVideo = 1e6;  ///< in seconds

/// The request's pictures are the keyframes. A video file ignores the job's format, and has no shards.
struct VideoJob : Job {
  /// A video file, known by its extension, or "-" for YUV4MPEG on standard output, or else a folder for the frames.
  std::filesystem::path output;
  Grid grid;
  std::optional<int64_t> keyframes;  ///< of each cell; by default the pictures are shared out
  int64_t frames_between = 120;
  std::optional<double> duration;  ///< of the loop in seconds, which wins over `frames_between`
  double hold = 0;                 ///< the seconds of each keyframe's share in which it rests
  bool eases = false;
  std::filesystem::path audio;
  bool lasts_as_audio = false;  ///< the duration is the sound's, if there is one
  media::VideoCodec codec;
  std::optional<uint32_t> shuffle_seed;
  Interpolation interpolation = Interpolation::kCubic;
  bool stabilise = false;  ///< StyleGAN3's input transform stays that of the mean latent
  double fps = 60;
  std::optional<int64_t> most_frames;  ///< cuts it short, for timing

  bool is_piped() const { return output == "-"; }
  /// Whether the frames go into one file or stream, and not into a folder.
  bool is_whole() const { return is_piped() || media::video_format_by_name(output); }
};

/// The seconds that went on rendering, and on waiting for ffmpeg to take a frame or finish. Each has a thread, so the
/// larger sets the pace.
struct Pace {
  double network = 0, ffmpeg = 0;

  const char* slower() const { return ffmpeg > network ? "ffmpeg" : "network"; }
};

struct VideoResult {
  int64_t frames = 0, width = 0, height = 0;
  int64_t failures = 0;  ///< among the frames in a folder
  double fps = 0;        ///< of a video file, as is the pace
  std::optional<Pace> pace{};
};

/// The observer is told of each frame. For a folder this is like render_images. A video file is written whole or not
/// at all, so any failure, and an interrupt, is a UserError.
VideoResult render_video(const VideoJob& given, const jobs::Observer& observer = {});

}  // namespace gan::generate
