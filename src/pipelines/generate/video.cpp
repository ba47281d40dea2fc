#include "pipelines/generate/video.h"

#include <cmath>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "jobs/measuring.h"
#include "media/sound.h"
#include "pipelines/generate/frame_writer.h"
#include "pipelines/generate/keyframes.h"
#include "pipelines/generate/origin.h"
#include "pipelines/generate/output_names.h"
#include "pipelines/generate/render_to_files.h"

namespace gan::generate {
namespace {

std::string frame_name(int64_t frame) { return "frame" + padded(frame, 6); }

/// The job with the rate, the length and the sound that its file can have. `sound` is the length of its --audio.
VideoJob with_timing(VideoJob job, std::optional<media::VideoFormat> format, double sound) {
  constexpr double kFastestGif = 50;  // Viewers slow any shorter delay down to a tenth of a second.
  if (format == media::VideoFormat::kGif && job.fps > kFastestGif) {
    log::info(concat("A GIF plays at most ", kFastestGif, " frames a second, so that is its rate."));
    job.fps = kFastestGif;
  }
  if (job.audio.empty()) return job;
  if (sound > kLongestVideo && job.lasts_as_audio) {
    throw UserError(
        concat(job.audio.string(), ": it lasts over ", decimal(kLongestVideo), " seconds. Pass a --duration."));
  }
  if (job.lasts_as_audio) job.duration = sound;
  job.files.inputs.push_back(job.audio);
  if (!format || format == media::VideoFormat::kGif) {
    log::info(concat("This output holds no sound, so --audio ",
                     job.lasts_as_audio ? "only gives it its length." : "has no effect."));
    job.audio.clear();
  }
  return job;
}

/// What a video file's record has beyond that of its frames.
jobs::Provenance file_provenance(const VideoJob& job) {
  jobs::Provenance record = {{"fps", job.fps}};
  if (const auto format = media::video_format_by_name(job.output)) jobs::record_codec(job.codec, *format, record);
  if (!job.audio.empty()) {
    record["audio"] = job.audio.filename().string();
    record["audio_digest"] = jobs::digest_of_file(job.audio);
  }
  check_origin(job.origin, {record});
  return record;
}

/// The job with the folder that its files go to. A video file is made whole, in one process.
VideoJob with_folder(VideoJob job) {
  if (job.is_whole()) {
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

void note_cut_sound(double sound, double loop) {
  if (sound < loop + 1) return;
  log::info(concat("The sound is cut to the loop's ", decimal(std::round(10 * loop) / 10),
                   " s. For all of it, pass --duration ", decimal(std::round(100 * sound) / 100), "."));
}

void warn_of_later_frames(const VideoJob& job, int64_t frames) {
  jobs::Output beyond;
  name_output(job, frame_name(frames), beyond);
  if (std::error_code ignored; job.format && std::filesystem::exists(beyond.path, ignored)) {
    log::warning(beyond.path.string() +
                 ": this and any later frames are of a longer video. Remove them before joining.");
  }
}

Pace render_to_encoder(const VideoJob& job, const Keyframes& keyframes, GeneratorSession& session,
                       FrameWriter& writer) {
  try {
    const double total = jobs::milliseconds_of([&] {
      render_to_files(frame_samples(keyframes, job.grid.cells(), job.is_piped() ? "/dev/stdout" : job.output), session,
                      writer);
    });
    return {(total - writer.milliseconds_waited()) / 1000, writer.milliseconds_encoded() / 1000};
  } catch (const UserError&) {
    job.is_piped() ? check_not_interrupted()
                   : check_not_interrupted(job.output);  // An interrupt kills ffmpeg, and that is then no news.
    throw;
  }
}

}  // namespace

VideoResult render_video(const VideoJob& given, const jobs::Observer& observer) {
  const std::optional<media::VideoFormat> format = media::video_format_by_name(given.output);
  if (format) media::check_encoder(given.output, given.codec);
  const double sound = given.audio.empty() ? 0 : media::seconds_of_sound(given.audio);
  const VideoJob job = with_folder(with_timing(given, format, sound));
  weights::GeneratorModel model = hub::open_network(job.network);
  const models::GeneratorInfo info(model);
  Keyframes keyframes(job, info);
  ImageGrid::check_size(job.output, job.grid, info.picture);
  const int64_t frames = job.files.shard.share_of(keyframes.frames());

  GeneratorSession session(std::move(model), job.generator_options(), frames * job.grid.cells(), /*with_latents=*/true);
  keyframes.map_keyframes(session);
  jobs::Provenance provenance = keyframes.provenance();
  FrameWriter writer(job, session, observer,
                     {.joint_provenance = provenance, .inputs = keyframes.files(), .frame = job.grid});
  VideoResult result{.frames = frames, .width = writer.shape().width, .height = writer.shape().height};
  if (job.is_whole()) {
    provenance.update(file_provenance(job));
  } else if (job.format) {
    media::check_size(job.output, result.width, result.height, *job.format);
  }
  if (!job.is_piped()) prepare_folder(job.files.folder);
  observer.started(frames);

  if (job.is_whole()) {
    result.fps = job.fps;
    if (!job.audio.empty()) note_cut_sound(sound, frames / job.fps);
    writer.open_video(frames, provenance);
    result.pace = render_to_encoder(job, keyframes, session, writer);
  } else {
    result.failures = render_to_files(frame_samples(keyframes, job.grid.cells(), {}), session, writer);
    warn_of_later_frames(job, keyframes.frames());
  }
  return result;
}

}  // namespace gan::generate
