#include "pipelines/restore/video.h"

#include <deque>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "jobs/writer.h"
#include "media/video.h"
#include "pipelines/restore/restorer.h"

namespace gan::restore {
namespace {

/// What one of a video's outputs shows of a frame, or null if the job only detects.
const media::Picture* picture_for(size_t output, const RestoredImage& made) {
  if (made.comparison) return &*made.comparison;
  return made.results.empty() ? nullptr : &made.results[output];
}

media::VideoWriter::Settings encoder_settings(const Job& job, const Input& input, const media::VideoReader& reader,
                                              const std::filesystem::path& video, const media::Picture& first) {
  media::OriginalVideo original = reader.original();
  original.tags = job.settings.metadata;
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

void restore_frames(const Job& job, const InputResults& video, const FileVersion& version, ResultFiles& files,
                    const jobs::Observer& observer, const NetworkLoader& load) {
  const Input& input = video.input;
  const std::vector<jobs::Output>& outputs = video.outputs;
  media::VideoReader reader(input.file);
  if (!job.settings.detect_only) media::check_encoder(outputs.front().path, job.codec);
  Settings settings = job.settings;
  settings.video = true;
  settings.keep_faces = job.save_frames || settings.detect_only;
  const JobProvenance& shared = files.provenance();
  Restorer restorer(settings, load(job));
  shared.confirm();
  const jobs::Provenance provenance = shared.of(input.file);
  files.prepare_folders();
  observer.started(reader.frames());

  std::deque<media::VideoWriter> encoders;
  const auto start_encoder = [&](const std::filesystem::path& path, const media::Picture& picture) {
    make_folder(path.parent_path());
    encoders.emplace_back(path, encoder_settings(job, input, reader, path, picture));
  };
  const auto save_pictures = [&](int64_t frame, const RestoredImage& made) {
    jobs::Provenance record = provenance;
    record["frame"] = frame;
    for (size_t i = 0; i < settings.results(); ++i) files.write(files.frame_of(input, frame), made, record, i);
  };
  jobs::Writer writer(observer, /*threads=*/1, /*capacity=*/2);
  const auto save = [&](int64_t frame, double seconds, bool is_last, RestoredImage image) {
    if (!image.error.empty()) throw UserError(image.error);
    if (is_last && reader.was_damaged())
      image.warnings.push_back({kPartlyRead, "frames may be spoilt or missing.", {}});
    const auto made = std::make_shared<const RestoredImage>(std::move(image));
    // ffmpeg ends with the thread that starts it, so this one does.
    for (size_t i = encoders.size(); i < outputs.size() && !settings.detect_only; ++i) {
      start_encoder(outputs[i].path, *picture_for(i, *made));
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      jobs::Output output = outputs[i];
      output.key["frame"] = frame;
      describe_result(*made, output);
      writer.add(std::move(output), {}, [&, frame, seconds, made, i](const jobs::Output&) {
        if (settings.keep_faces && i == 0) save_pictures(frame, *made);
        if (const media::Picture* const picture = picture_for(i, *made)) encoders[i].write(*picture, seconds);
      });
    }
  };

  std::optional<media::Picture> next = reader.next();
  for (int64_t frame = 0; next; ++frame) {
    const double seconds = reader.time();
    media::Picture picture = *std::move(next);
    next = reader.next();
    check_not_interrupted();
    restorer.add(std::move(picture), concat(input.file.string(), ", frame ", frame),
                 std::bind_front(save, frame, seconds, !next));
  }
  restorer.finish();
  writer.finish();
  check_not_interrupted();
  check_unchanged(input.file, version);
  for (size_t i = 0; i < encoders.size(); ++i) {
    const jobs::Provenance record = encoders.size() > 1 ? result_provenance(provenance, i) : provenance;
    files.rule().make_way(outputs[i].path, record);
    encoders[i].finish(jobs::to_text(record));
    files.keep_time(outputs[i].path, input);
  }
}

}  // namespace

void restore_video(const Job& job, const InputResults& video, ResultFiles& files, const jobs::Observer& observer,
                   const NetworkLoader& load) {
  const FileVersion version = version_of(video.input.file);
  try {
    restore_frames(job, video, version, files, observer, load);
  } catch (const UserError&) {
    check_not_interrupted(video.outputs.front().path);  // An interrupt kills ffmpeg, and that is then no news.
    check_unchanged(video.input.file, version);
    throw;
  }
}

}  // namespace gan::restore
