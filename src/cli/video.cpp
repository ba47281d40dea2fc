#include "cli/video.h"

#include <nlohmann/json.hpp>

#include <climits>

#include "base/log.h"
#include "cli/benchmark_report.h"
#include "cli/output.h"
#include "cli/picture_flags.h"
#include "cli/report.h"
#include "cli/values.h"
#include "media/video.h"
#include "pipelines/generate/benchmark.h"

namespace gan::cli {
namespace {

using generate::Interpolation;
using generate::Seeds;
using generate::VideoJob;

std::filesystem::path read_output(std::string_view text) {
  std::filesystem::path path = read_path(text);
  if (std::error_code ignored;
      path.has_extension() && !media::video_format_by_name(path) && !std::filesystem::is_directory(path, ignored)) {
    throw UsageError(
        concat("'", text, "' does not end in .mp4, .mov, .mkv, .webm or .gif. For a folder of frames, end it in /."));
  }
  return path;
}

uint32_t read_seed(const std::string& text) {
  const Seeds seeds(text, Seeds::Repeats::kKept);
  if (seeds.size() != 1) throw UsageError(concat("'", text, "' is more than one seed."));
  return seeds[0];
}

VideoJob with_defaults(VideoJob job) {
  if (job.output.empty()) job.output = job.files.folder / "video.mp4";
  if (!job.request.seeds && !job.request.latents) job.request.seeds = Seeds(job.request.direction ? "0" : "0-3");
  return job;
}

void check_file_flags(const VideoJob& job) {
  if (job.files.shard.count > 1) {
    throw UsageError(
        "--shard cannot split a video file. Name a folder with --output, and join its frames with ffmpeg.");
  }
  if (job.files.resume) log::info("--resume has no effect on a video file. A folder of frames can be resumed.");
  if (job.format != media::Format::kPng) log::info("--format has no effect on a video file.");
}

/// A video file is one result, so its frames only move the progress bar.
int render_file(const VideoJob& job, const Reporting& reporting) {
  Report report("frame", {.quiet = reporting.quiet});
  const generate::VideoResult video = generate::render_video(job, report.observer());
  const int status = report.finish(0);
  const generate::Pace pace = video.pace.value();
  log::info(concat("Its frames are ", video.width, "x", video.height, ". The pace was set by ",
                   pace.ffmpeg > pace.network ? "ffmpeg." : "the network."));
  if (reporting.json) {
    print_json({{"output", job.output.string()},
                {"frames", video.frames},
                {"width", video.width},
                {"height", video.height},
                {"fps", video.fps},
                {"seconds", report.seconds()},
                {"network_seconds", pace.network},
                {"ffmpeg_seconds", pace.ffmpeg},
                {"slower", pace.slower()}});
  }
  return status;
}

}  // namespace

void VideoCommand::declare(Flags& flags) {
  declare_network_flag(flags, job.network);
  declare_request_flags(flags, job.request, Seeds::Repeats::kKept);

  flags.section("Video");
  flags.option("--output", "FILE", ".mp4, .mov, .mkv, .webm, .gif, or a folder for frames (default out/video.mp4)",
               [this](const auto& text) { job.output = read_output(text); });
  flags.option("--w-frames", "N", "Frames from one keyframe to the next (default 120)",
               [this](const auto& text) { job.frames_between = read_integer(text, 1, INT_MAX); });
  flags.option("--num-keyframes", "N", "For each cell; the list repeats if need be (default: share it out)",
               [this](const auto& text) { job.keyframes = read_integer(text, 1, INT_MAX); });
  flags.option("--shuffle-seed", "N", "Shuffle the keyframes",
               [this](const auto& text) { job.shuffle_seed = read_seed(text); });
  flags.option("--grid", "WxH", "Several loops side by side (default 1x1)",
               [this](const auto& text) { job.grid = read_grid(text); });
  flags.option("--fps", "RATE", "Frames a second (default 60)",
               [this](const auto& text) { job.fps = read_frame_rate(text); });
  flags.option("--interpolation", "cubic|linear|slerp", "The path between keyframes (default cubic)",
               [this](const auto& text) {
                 using enum Interpolation;
                 job.interpolation =
                     read_choice<Interpolation>(text, {{"cubic", kCubic}, {"linear", kLinear}, {"slerp", kSlerp}});
               });
  flags.toggle("--stabilize-video", "Keep a StyleGAN3 picture from drifting and turning", job.stabilise);

  declare_file_flags(flags, job);
  declare_running_flags(flags, job, timing, reporting);
}

int VideoCommand::run() const {
  timing.check();
  check_edit(job.request);
  reporting.apply();
  const VideoJob video = with_defaults(job);
  const bool to_file = media::video_format_by_name(video.output).has_value();
  if (to_file) check_file_flags(video);
  if (timing.wanted) {
    return run_benchmark(timing, job.runtime, reporting,
                         [&] { return generate::benchmark_video(video, timing.options); });
  }
  if (to_file) return render_file(video, reporting);
  Report report("frame", reporting);
  return report.finish(generate::render_video(video, report.observer()).failures);
}

}  // namespace gan::cli
