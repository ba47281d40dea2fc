#pragma once

#include <span>

#include "pipelines/project/result_files.h"
#include "runtime/float32_fallback.h"

namespace gan::project {

/// One target on its way.
struct Picture {
  jobs::Output output;
  at::Tensor target{};
  Projection projection{};
  bool complete = false;
};

/// Projects batches of pictures. When memory runs out it halves the batch, and a picture that float16 cannot make it
/// projects again in float32.
class ProjectorSession {
 public:
  /// The job has so many `targets`. The other arguments must outlive this object.
  ProjectorSession(const Job& job, const Models& models, ResultFiles& files, const jobs::Observer& observer,
                   int64_t targets);

  const runtime::Target& target() const { return target_; }
  int batch() const { return plan_.batch; }

  /// Gives each picture its projection or an error. After an interrupt, those that were not begun have neither.
  void project(std::span<Picture* const> pictures);

 private:
  void project_batch(std::span<Picture* const> batch);
  void search(Projector& projector, std::span<Picture* const> batch);
  void save_so_far(Projector& projector, std::span<Picture* const> batch);
  void make_room();

  const Job& job_;
  const Models& models_;
  ResultFiles& files_;
  const jobs::Observer& observer_;
  std::string origin_;
  runtime::Target target_;
  runtime::Plan plan_;
  std::optional<Projector> projector_;
  runtime::Float32Fallback<Projector> fallback_;
};

}  // namespace gan::project
