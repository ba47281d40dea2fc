#include "pipelines/generate/video.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "jobs/measuring.h"
#include "pipelines/generate/frame_writer.h"
#include "pipelines/generate/keyframes.h"
#include "pipelines/generate/output_names.h"
#include "pipelines/generate/render_to_files.h"

namespace gan::generate {
namespace {

std::string frame_name(int64_t frame) { return "frame" + padded(frame, 6); }

double frame_rate(const VideoJob& job, media::VideoFormat format) {
  constexpr double kFastestGif = 50;  // Viewers slow any shorter delay down to a tenth of a second.
  if (format != media::VideoFormat::kGif || job.fps <= kFastestGif) return job.fps;
  log::info(concat("A GIF plays at most ", kFastestGif, " frames a second, so that is its rate."));
  return kFastestGif;
}

/// The job with the folder that its files go to. A video file is made whole, in one process.
VideoJob with_folder(VideoJob job, bool to_file) {
  if (to_file) {
    job.files.folder = job.output.has_parent_path() ? job.output.parent_path() : ".";
    job.files.resume = false;
    job.files.shard = {};
    job.format = media::Format::kPng;
  } else {
    job.files.folder = job.output;
  }
  return job;
}

/// The samples are numbered cell by cell, so that batches span frames. `video` is empty for a folder of frames.
SampleAt frame_samples(const Keyframes& keyframes, int64_t cells, const std::filesystem::path& video) {
  return [&keyframes, cells, video, settings = keyframes.provenance()](int64_t number, bool /*wait*/) {
    const int64_t frame = number / cells;
    if (frame >= keyframes.frames()) return std::optional<Sample>();
    Sample sample = keyframes.sample(frame, number % cells);
    sample.name = frame_name(frame);
    sample.output = {.key = {{"frame", frame}}, .path = video, .provenance = settings};
    sample.output->provenance["frame"] = frame;
    return std::optional(std::move(sample));
  };
}

void warn_of_later_frames(const VideoJob& job, int64_t frames) {
  jobs::Output beyond;
  name_output(job, frame_name(frames), beyond);
  if (std::error_code ignored; job.format && std::filesystem::exists(beyond.path, ignored)) {
    log::warning(beyond.path.string() +
                 ": this and any later frames are of a longer video. Remove them before joining.");
  }
}

Pace render_to_ffmpeg(const VideoJob& job, const Keyframes& keyframes, GeneratorSession& session, FrameWriter& writer) {
  try {
    const double total = jobs::milliseconds_of(
        [&] { render_to_files(frame_samples(keyframes, job.grid.cells(), job.output), session, writer); });
    return {(total - writer.milliseconds_waited()) / 1000, writer.milliseconds_encoded() / 1000};
  } catch (const UserError&) {
    check_not_interrupted(job.output);  // An interrupt kills ffmpeg, and that is then no news.
    throw;
  }
}

}  // namespace

VideoResult render_video(const VideoJob& given, const jobs::Observer& observer) {
  const std::optional<media::VideoFormat> format = media::video_format_by_name(given.output);
  const VideoJob job = with_folder(given, format.has_value());
  weights::GeneratorModel model = hub::open_network(job.network);
  const models::GeneratorInfo info(model);
  Keyframes keyframes(job, info);
  ImageGrid::check_size(job.output, job.grid, info.picture);
  VideoResult result{.frames = job.files.shard.share_of(keyframes.frames()),
                     .width = job.grid.columns * info.picture.width,
                     .height = job.grid.rows * info.picture.height};
  if (format) {
    media::require_ffmpeg(job.output);
  } else if (job.format) {
    media::check_size(job.output, result.width, result.height, *job.format);
  }

  const int64_t cells = job.grid.cells();
  GeneratorSession session(std::move(model), job.runtime, result.frames * cells, /*with_latents=*/true);
  keyframes.map_keyframes(session);
  jobs::Provenance provenance = keyframes.provenance();
  FrameWriter writer(job, session, observer,
                     {.joint_provenance = provenance, .inputs = keyframes.files(), .samples_in_a_picture = cells});
  prepare_folder(job.files.folder);
  observer.started(result.frames);

  if (format) {
    provenance["fps"] = result.fps = frame_rate(job, *format);
    writer.open_video({static_cast<int>(result.width),
                       static_cast<int>(result.height),
                       concat(result.fps),
                       {},
                       *format,
                       static_cast<int>(info.picture.channels)},
                      provenance);
    result.pace = render_to_ffmpeg(job, keyframes, session, writer);
  } else {
    result.failures = render_to_files(frame_samples(keyframes, cells, {}), session, writer);
    warn_of_later_frames(job, keyframes.frames());
  }
  return result;
}

}  // namespace gan::generate
