// Looping interpolations between keyframes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "pipelines/generate/job.h"
#include "pipelines/generate/latent_path.h"

namespace gan::generate {

/// The request's pictures are the keyframes. A video file ignores the job's format, and has no shards.
struct VideoJob : Job {
  std::filesystem::path output;  ///< a video file, known by its extension, or else a folder for the frames
  Grid grid;
  std::optional<int64_t> keyframes;  ///< of each cell; by default the pictures are shared out
  int64_t frames_between = 120;
  std::optional<uint32_t> shuffle_seed;
  Interpolation interpolation = Interpolation::kCubic;
  bool stabilise = false;  ///< StyleGAN3's input transform stays that of the mean latent
  double fps = 60;
  std::optional<int64_t> most_frames;  ///< cuts it short, for timing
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
