#include "pipelines/generate/video.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "media/video.h"
#include "jobs/measuring.h"
#include "hub/network.h"
#include "pipelines/generate/production.h"
#include "pipelines/generate/storyboard.h"

namespace gan::pipelines {
namespace {

/// An opened model, and the video that it is to render.
struct Film {
  Film(const VideoJob& video, weights::GeneratorModel opened)
      : job(video), model(std::move(opened)), outline(model), board(job, outline), recorder(model) {
    Sheet::check_size(job.output, job.grid, outline.picture);
    result.width = job.grid.columns * outline.picture.width;
    result.height = job.grid.rows * outline.picture.height;
  }

  Renderer make_renderer() const {
    return {
        model, job.runtime, {result.frames * job.grid.cells(), /*with_latents=*/true, job.request.settings.noise_mode}};
  }

  const VideoJob& job;
  weights::GeneratorModel model;
  Outline outline;
  Storyboard board;
  Recorder recorder;
  VideoResult result;
};

PictureKey key_of(int64_t frame) {
  PictureKey key;
  key.frame = frame;
  return key;
}

std::string frame_name(int64_t frame) { return "frame" + padded(frame, 6); }

/// What to do with a frame.
struct FramePlan {
  bool rendered;
  std::function<void(const Rendered&)> done;
};

/// Renders the shard's frames cell by cell, so that batches span frames.
void render_frames(const Film& film, Renderer& renderer, const Shard& shard,
                   const std::function<FramePlan(int64_t frame)>& plan_for) {
  const Grid& grid = film.job.grid;
  std::optional<Sheet> sheet;  // of the frame that is arriving; nothing once a cell has failed
  const auto add_cell = [&](int64_t cell, const Rendered& picture) {
    if (cell == 0) sheet.emplace(grid, film.outline.picture);
    if (!picture.pixels.defined()) sheet.reset();
    if (sheet) sheet->paste(cell, picture);
  };

  int64_t frame = shard.index - shard.count, cell = 0;
  FramePlan plan{};
  renderer.render([&](bool) -> std::optional<Task> {
    if (cell == 0) {
      frame += shard.count;
      if (frame >= film.board.frames()) return std::nullopt;
      plan = plan_for(frame);
      if (!plan.rendered) return Task{std::nullopt, plan.done};
      if (grid.cells() == 1) return Task{film.board.shot(frame, 0), plan.done};
    }
    const int64_t own = std::exchange(cell, (cell + 1) % grid.cells());
    return Task{film.board.shot(frame, own), [&, own, done = plan.done](const Rendered& picture) {
                  add_cell(own, picture);
                  if (own + 1 == grid.cells()) done(sheet ? sheet->picture() : Rendered());
                }};
  });
}

void render_to_folder(Film& film, const Observer& observer) {
  Job job = static_cast<const Job&>(film.job);
  job.delivery.outdir = film.job.output;
  if (job.delivery.format) {
    media::check_size(film.job.output, film.result.width, film.result.height, *job.delivery.format);
  }
  const Record whole = film.board.record();
  Destinations destinations(job, film.recorder, whole);
  destinations.protect(film.board.files());
  film.result.frames = job.delivery.shard.share_of(film.board.frames());
  Renderer renderer = film.make_renderer();
  film.board.map_keyframes(renderer);
  prepare_folder(film.job.output);

  Saver saver(renderer, film.recorder, observer);
  if (observer.started) observer.started(film.result.frames);
  render_frames(film, renderer, job.delivery.shard, [&](int64_t frame) -> FramePlan {
    Order order = destinations.order(key_of(frame), frame_name(frame), whole);
    order.record["frame"] = frame;
    if (const auto settled = destinations.settled(order)) {
      return {false, [&saver, result = *settled](const Rendered&) { saver.pass_on(result); }};
    }
    return {true, [&saver, order](const Rendered& picture) { saver.save(order, picture); }};
  });
  film.result.failures = saver.finish(destinations.archive_record());
  const Order beyond = destinations.order({}, frame_name(film.board.frames()), {});
  if (std::error_code ignored; beyond.format && std::filesystem::exists(beyond.output, ignored)) {
    log::warning(beyond.output.string() +
                 ": this and any later frames are of a longer video. Remove them before joining.");
  }
}

double frame_rate(const VideoJob& job, media::VideoFormat format) {
  constexpr double kFastestGif = 50;  // viewers slow down any shorter delay to a tenth of a second
  if (format != media::VideoFormat::kGif || job.fps <= kFastestGif) return job.fps;
  log::info(concat("A GIF plays at most ", kFastestGif, " frames a second, so that is its rate."));
  return kFastestGif;
}

/// Hands each frame to ffmpeg on another thread, and completes the file.
Pace stream_frames(const Film& film, Renderer& renderer, media::VideoWriter& writer, const Observer& observer) {
  const std::filesystem::path& output = film.job.output;
  double waited = 0, encoded = 0;
  WorkerPool encoder(/*threads=*/1, /*capacity=*/std::max<int64_t>(2, renderer.plan().batch / film.job.grid.cells()));
  const auto send = [&](int64_t frame, const Rendered& picture) {
    if (!picture.pixels.defined()) throw UserError(why_not_finite(film.outline, key_of(frame)));
    waited += milliseconds_of([&] {
      encoder.post([&observer, &writer, &output, &encoded, frame, picture] {
        if (interrupted()) return;
        encoded += milliseconds_of([&] { writer.write(picture.view()); });
        if (observer.finished) observer.finished({key_of(frame), output});
      });
    });
  };
  const double total = milliseconds_of([&] {
    render_frames(film, renderer, {}, [&](int64_t frame) -> FramePlan {
      return {true, [&send, frame](const Rendered& picture) { send(frame, picture); }};
    });
  });
  encoder.finish();
  check_not_interrupted();
  encoded += milliseconds_of([&] { writer.finish(); });
  return {(total - waited) / 1000, encoded / 1000};
}

void render_to_file(Film& film, media::VideoFormat format, const Observer& observer) {
  const VideoJob& job = film.job;
  VideoResult& result = film.result;
  Destinations destinations(job, film.recorder, {});
  destinations.protect(film.board.files());
  destinations.check_not_input(job.output);
  result.frames = film.board.frames();
  result.fps = frame_rate(job, format);
  media::require_ffmpeg(job.output);
  Renderer renderer = film.make_renderer();
  film.board.map_keyframes(renderer);
  prepare_folder(job.output.has_parent_path() ? job.output.parent_path() : ".");

  if (observer.started) observer.started(result.frames);
  media::VideoWriter writer(job.output, {static_cast<int>(result.width),
                                         static_cast<int>(result.height),
                                         concat(result.fps),
                                         {},
                                         format,
                                         static_cast<int>(film.outline.picture.channels)});
  try {
    result.pace = stream_frames(film, renderer, writer, observer);
  } catch (const UserError&) {
    if (!interrupted()) throw;  // Ctrl-C reaches ffmpeg too, and what it says then is no news
    throw UserError(job.output.string() + ": interrupted before it was whole, so it is not written.");
  }
}

}  // namespace

VideoResult render_video(const VideoJob& job, const Observer& observer) {
  Film film(job, hub::open_network(job.network));
  if (const auto format = media::video_format_by_name(job.output)) {
    render_to_file(film, *format, observer);
  } else {
    render_to_folder(film, observer);
  }
  return film.result;
}

}  // namespace gan::pipelines
