#include "cli/video.h"

#include <nlohmann/json.hpp>

#include <unistd.h>

#include <climits>

#include "base/log.h"
#include "cli/benchmark_report.h"
#include "cli/from_flag.h"
#include "cli/output.h"
#include "cli/picture_flags.h"
#include "cli/report.h"
#include "cli/values.h"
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

VideoJob with_defaults(VideoJob job) {
  if (job.output.empty()) job.output = job.files.folder / ("video" + job.codec.extension());
  const bool moves_alone = job.request.direction || job.request.variations || !job.request.sweep.empty();
  if (!job.request.seeds && !job.request.latents) {
    const bool circles = job.interpolation == Interpolation::kCircle;
    job.request.seeds = Seeds(moves_alone ? "0" : concat("0-", circles ? job.grid.cells() - 1 : 3));
  }
  return job;
}

void check_pipe(const Timing& timing, const Reporting& reporting) {
  if (timing.wanted || reporting.json) {
    throw UsageError(concat("--output - cannot go with ", timing.wanted ? "--benchmark" : "--json",
                            ", which writes to standard output too. Leave one out."));
  }
  if (isatty(STDOUT_FILENO) != 0) {
    throw UsageError(
        "--output - writes frames to standard output, which is a terminal. Pipe it into a program, as in `| ffplay -`. "
        "A folder of that name is ./-");
  }
}

void check_file_flags(const VideoJob& job) {
  if (job.files.shard.count > 1) {
    throw UsageError(
        "--shard cannot split a video file. Name a folder with --output, and join its frames with ffmpeg.");
  }
  if (job.files.resume) log::info("--resume has no effect on a video file. A folder of frames can be resumed.");
  if (job.format != media::Format::kPng) log::info("--format has no effect on a video file.");
  if (job.request.settings.finishing.quality) log::info("--quality has no effect on a video file. Use --crf.");
}

/// A video file is one result, so its frames only move the progress bar.
int render_file(const VideoJob& job, const Reporting& reporting) {
  Report report("frame", {.quiet = reporting.quiet});
  const generate::VideoResult video = generate::render_video(job, report.observer());
  const int status = report.finish(0);
  const generate::Pace pace = video.pace.value();
  log::info(concat("Its frames are ", video.width, "x", video.height, ". The pace was set by ",
                   pace.ffmpeg <= pace.network ? "the network."
                   : job.is_piped()            ? "the reader."
                                               : "ffmpeg."));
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
  declare_from_flag(flags, job, Renderer::kVideo);
  declare_network_flag(flags, job.network);
  declare_request_flags(flags, job.request, Seeds::Repeats::kKept);

  job.lasts_as_audio = true;
  flags.section("Video");
  flags.option("--output,-o", {"FILE", "loop.mp4"},
               ".mp4, .mov, .mkv, .webm, .gif, a folder for frames, or - (default out/video.mp4)",
               [this](const auto& text) { job.output = read_output(text); });
  flags.option("--w-frames", {"N", "60"}, "Frames from one keyframe to the next (default 120)",
               [this](const auto& text) {
                 job.frames_between = read_integer(text, 1, INT_MAX);
                 job.duration.reset();
                 job.lasts_as_audio = false;
               });
  flags.option("--duration", {"SECONDS", "20"}, "Of the whole loop, in place of --w-frames", [this](const auto& text) {
    job.duration = read_number(text, 0.001, generate::kLongestVideo);
    job.lasts_as_audio = false;
  });
  flags.exclude("--duration", "--w-frames");
  flags.displaces("--duration", "--w-frames");
  flags.displaces("--w-frames", "--duration");
  flags.option("--hold", {"SECONDS", "1.5"}, "Rest on each keyframe, within the duration (default 0)",
               [this](const auto& text) { job.hold = read_number(text, 0, generate::kLongestVideo); });
  flags.option("--easing", {"none|in-out"}, "in-out: start and stop gently at each keyframe (default none)",
               [this](const auto& text) { job.eases = read_choice<bool>(text, {{"none", false}, {"in-out", true}}); });
  flags.option("--num-keyframes", {"N", "4"}, "For each cell; the list repeats if need be (default: share it out)",
               [this](const auto& text) { job.keyframes = read_integer(text, 1, INT_MAX); });
  flags.option("--shuffle-seed", {"N", "7"}, "Shuffle the keyframes",
               [this](const auto& text) { job.shuffle_seed = read_seed(text); });
  flags.option("--grid", {"WxH", "4x3"}, "Several loops side by side (default 1x1)",
               [this](const auto& text) { job.grid = read_grid(text); });
  flags.option("--fps", {"RATE", "30000/1001"}, "Frames a second, such as 24 or 30000/1001 (default 60)",
               [this](const auto& text) { job.fps = read_frame_rate(text); });
  flags.option("--interpolation", {"cubic|linear|slerp|circle"},
               "The path between keyframes, or at --radius round one (default cubic)", [this](const auto& text) {
                 using enum Interpolation;
                 job.interpolation = read_choice<Interpolation>(
                     text, {{"cubic", kCubic}, {"linear", kLinear}, {"slerp", kSlerp}, {"circle", kCircle}});
               });
  flags.toggle("--stabilize-video", "Keep a StyleGAN3 picture from drifting and turning", job.stabilise);
  flags.option("--audio", {"FILE", "music.wav"}, "A soundtrack, which gives the length if no flag does",
               [this](const auto& text) { job.audio = read_path(text); });
  declare_codec_flags(flags, job.codec);

  declare_file_flags(flags, job, /*outdir_is_o=*/false);
  declare_running_flags(flags, job, timing, reporting);
}

int VideoCommand::run() const {
  timing.check();
  check_edit(job.request);
  reporting.apply();
  const VideoJob video = with_defaults(job);
  if (video.is_piped()) check_pipe(timing, reporting);
  video.is_whole() ? check_file_flags(video) : note_idle_quality(video);
  if (video.codec != media::VideoCodec() && !media::video_format_by_name(video.output)) {
    log::info("--codec, --crf and --preset have no effect: they are for a video file.");
  }
  if (job.request.radius && !job.request.variations && job.interpolation != Interpolation::kCircle) {
    log::info("--radius has no effect without --variations or --interpolation circle.");
  }
  if (timing.wanted) {
    return run_benchmark(timing, job.runtime, reporting,
                         [&] { return generate::benchmark_video(video, timing.options); });
  }
  if (video.is_whole()) return render_file(video, reporting);
  Report report("frame", reporting);
  return report.finish(generate::render_video(video, report.observer()).failures);
}

}  // namespace gan::cli
