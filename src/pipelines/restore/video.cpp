#include "pipelines/restore/video.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "jobs/writer.h"
#include "media/video.h"
#include "pipelines/restore/restorer.h"

namespace gan::restore {
namespace {

media::VideoWriter::Settings encoder_settings(const Job& job, const Input& input, const media::VideoReader& reader,
                                              const std::filesystem::path& video, const media::Picture& first) {
  media::OriginalVideo original = reader.original();
  if (!job.frame_rate.empty()) original.times = media::OriginalVideo::Times::kIgnored;
  return {.width = first.width,
          .height = first.height,
          .frame_rate = job.frame_rate.empty() ? reader.frame_rate() : job.frame_rate,
          .audio_source = input.file,
          .format = media::video_format_by_name(video).value(),
          .channels = first.channels,
          .codec = job.codec,
          .original = original};
}

void restore_frames(const Job& job, const Input& input, const FileVersion& version, const jobs::Output& video,
                    ResultFiles& files, const jobs::Observer& observer, const NetworkLoader& load) {
  media::VideoReader reader(input.file);
  if (!job.settings.detect_only) media::check_encoder(video.path, job.codec);
  Settings settings = job.settings;
  settings.keep_faces = job.save_frames || settings.detect_only;
  const JobProvenance& shared = files.provenance();
  Restorer restorer(settings, load(job));
  shared.confirm();
  const jobs::Provenance provenance = shared.of(input.file);
  files.prepare_folders();
  observer.started(reader.frames());

  const auto shown = [&](const RestoredImage& made) -> auto& {
    return settings.compare ? made.comparison : made.result;
  };
  std::optional<media::VideoWriter> encoder;
  jobs::Writer writer(observer, /*threads=*/1, /*capacity=*/2);
  const auto save = [&](int64_t frame, double seconds, RestoredImage made) {
    if (!made.error.empty()) throw UserError(made.error);
    // ffmpeg ends with the thread that starts it, so this one does.
    if (const std::optional<media::Picture>& picture = shown(made); picture && !encoder) {
      encoder.emplace(video.path, encoder_settings(job, input, reader, video.path, *picture));
    }
    jobs::Output output{.key = video.key, .path = video.path, .provenance = provenance};
    output.key["frame"] = output.provenance["frame"] = frame;
    describe_result(made, output);
    writer.add(std::move(output), {}, [&, frame, seconds, made = std::move(made)](const jobs::Output& named) {
      if (settings.keep_faces) files.write(padded(frame, 6), made, named.provenance);
      if (const std::optional<media::Picture>& picture = shown(made)) encoder->write(*picture, seconds);
    });
  };

  for (int64_t frame = 0;; ++frame) {
    std::optional<media::Picture> picture = reader.next();
    if (!picture) break;
    check_not_interrupted();
    restorer.add(*std::move(picture), concat(input.file.string(), ", frame ", frame),
                 std::bind_front(save, frame, reader.time()));
  }
  restorer.finish();
  writer.finish();
  check_not_interrupted();
  check_unchanged(input.file, version);
  if (!encoder) return;
  files.rule().make_way(video.path, provenance);
  encoder->finish(jobs::as_note(provenance));
}

}  // namespace

void restore_video(const Job& job, const Input& input, ResultFiles& files, const jobs::Observer& observer,
                   const NetworkLoader& load) {
  const jobs::Output video = files.output_for(input);
  if (!video.error.empty()) throw UserError(video.error);
  if (video.skipped) {
    observer.finished(video);
    return;
  }
  const FileVersion version = version_of(input.file);
  try {
    restore_frames(job, input, version, video, files, observer, load);
  } catch (const UserError&) {
    check_not_interrupted(video.path);  // An interrupt kills ffmpeg, and that is then no news.
    check_unchanged(input.file, version);
    throw;
  }
}

}  // namespace gan::restore
