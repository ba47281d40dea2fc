#pragma once

#include <atomic>
#include <optional>

#include "media/npz_writer.h"
#include "pipelines/generate/destinations.h"
#include "pipelines/generate/renderer.h"
#include "pipelines/generate/reporter.h"
#include "base/worker_pool.h"

namespace gan::pipelines {

/// Encodes and writes pictures on worker threads, while the next batch renders. One thread gives it its work.
class Saver {
 public:
  /// With `tireless`, no number of failed writes stops the job.
  Saver(const Renderer& renderer, const Recorder& recorder, const Observer& observer, bool tireless = false);

  /// Waits while the workers are behind. Throws a UserError once the files plainly cannot be written.
  void save(Order order, const Rendered& picture);
  /// Reports in its turn.
  void pass_on(PictureResult result) { reporter_.report(reporter_.reserve(), std::move(result)); }

  /// Writes on this thread, and reports nothing.
  PictureResult write(const Order& order, const Rendered& picture) const;

  /// Waits for the workers, completes the .npz of all the pictures if there is one, and gives the number of failures.
  int64_t finish(const Record& archive_record);

 private:
  void append_to_archive(const Order& order, const Rendered& picture);
  void note_write(const PictureResult& result);

  const Outline& model_;
  const Recorder& recorder_;
  bool tireless_;
  Reporter reporter_;
  std::atomic<int> failed_writes_ = 0;
  std::filesystem::path archive_path_;
  std::optional<media::NpzWriter> archive_;
  WorkerPool encoders_, archiver_;
};

/// Why a picture has no pixels.
std::string why_not_finite(const Outline& model, const PictureKey& key);

}  // namespace gan::pipelines
