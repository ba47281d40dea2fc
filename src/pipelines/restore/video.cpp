#include "pipelines/restore/video.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "media/video.h"
#include "pipelines/restore/restorer.h"
#include "base/worker_pool.h"

namespace gan::pipelines::restore {

void restore_video(const Job& job, const Input& input, const Outputs& outputs, const Observer& observer,
                   const NetworkLoader& load) {
  const bool only_crops = job.settings.detect_only;
  const std::filesystem::path output = only_crops ? outputs.result(input.name) : outputs.video(input.name);
  outputs.protect_inputs(output);
  media::VideoReader reader(input.file);
  Settings settings = job.settings;
  settings.keep_faces = job.save_frames || only_crops;
  Restorer restorer(settings, load(job));
  prepare_folder(output.parent_path());
  observer.started(reader.frames());

  std::optional<media::VideoWriter> writer;
  const auto write = [&](int64_t frame, const Outcome& outcome) {
    if (settings.keep_faces) outputs.write(padded(frame, 6), outcome);
    if (const std::optional<media::Picture>& picture = job.settings.compare ? outcome.comparison : outcome.result) {
      if (!writer) {
        const std::string& rate = job.frame_rate.empty() ? reader.frame_rate() : job.frame_rate;
        writer.emplace(output, media::VideoWriter::Settings{picture->width, picture->height, rate, input.file});
      }
      writer->write(*picture);
    }
    observer.finished({input.file, output, frame, outcome.faces});
  };

  WorkerPool in_order(/*threads=*/1, /*capacity=*/2);
  int64_t frames = 0;
  while (std::optional<media::Picture> picture = reader.next()) {
    check_not_interrupted();
    const int64_t frame = frames++;
    restorer.add(*std::move(picture), concat(input.file.string(), ", frame ", frame), [&, frame](Outcome outcome) {
      if (!outcome.error.empty()) throw UserError(outcome.error);
      in_order.post([&write, frame, outcome = std::move(outcome)] { write(frame, outcome); });
    });
  }
  restorer.finish();
  in_order.finish();
  check_not_interrupted();  // Ctrl-C reaches ffmpeg too, which then ends as if the video had.
  if (writer) writer->finish();
}

}  // namespace gan::pipelines::restore
