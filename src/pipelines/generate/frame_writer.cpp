#include "pipelines/generate/frame_writer.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "jobs/measuring.h"

namespace gan::generate {

FrameWriter::FrameWriter(const VideoJob& job, const GeneratorSession& session, const jobs::Observer& observer,
                         const Settings& settings)
    : ImageWriter(job, session, observer, settings),
      job_(job),
      cell_shape_(session.info().picture),
      device_(session.target().device) {}

void FrameWriter::open_video(int64_t frames, const jobs::Provenance& provenance) {
  if (!job_.is_piped()) files().check_not_input(job_.output);
  video_provenance_ = whole_record(provenance, job_.request.settings.finishing);
  encoder_ = std::make_shared<FrameEncoder>(job_, shape(), frames);
}

bool FrameWriter::completes_frame(Sample& sample) {
  const int64_t cells = job_.grid.cells();
  if (cells == 1) return true;
  const int64_t cell = cells_taken_++ % cells;
  if (!sample.pixels.defined()) {
    frame_.reset();
  } else if (cell == 0) {
    frame_.emplace(job_.grid, cell_shape_);
  }
  if (frame_) frame_->paste(cell, sample.pixels);
  if (cell + 1 < cells) return false;
  sample.pixels = frame_ ? frame_->pixels() : at::Tensor();
  return true;
}

void FrameWriter::save(Sample sample) {
  if (!completes_frame(sample)) return;
  if (!encoder_) {
    ImageWriter::save(std::move(sample));
    return;
  }
  jobs::Output& frame = sample.output.value();
  if (!frame.error.empty()) throw UserError(frame.error);
  if (!sample.repeats) {
    if (!sample.pixels.defined()) throw UserError(why_not_finite(frame));
    last_frame_ = encoder_->convert(finisher().finish(sample.pixels, sample.settings.finishing), device_);
  }
  const auto encode = [encoder = encoder_, converted = last_frame_](const jobs::Output&) { encoder->write(converted); };
  waited_ += jobs::milliseconds_of([&] { writer().add(std::move(frame), {}, encode); });
}

int64_t FrameWriter::finish() {
  if (!encoder_) return ImageWriter::finish();
  waited_ += jobs::milliseconds_of([&] {
    writer().finish();
    check_not_interrupted();
    if (!job_.is_piped()) files().make_way(job_.output, video_provenance_);
    encoder_->finish(jobs::to_text(video_provenance_));
  });
  return 0;
}

}  // namespace gan::generate
