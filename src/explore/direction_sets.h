#pragma once

#include "explore/device_queue.h"
#include "explore/http.h"
#include "explore/job.h"
#include "explore/known_files.h"
#include "pipelines/directions/job.h"

namespace gan::explore {

/// The files of directions that the page offers sliders for: that of --direction, and those that were computed for
/// this model. Any thread may use an object.
class DirectionSets {
 public:
  /// Call it on the device's thread. Throws a UserError if --direction does not suit the model. All must outlive it.
  DirectionSets(const Job& job, const weights::GeneratorModel& model, Renderer& renderer, DeviceQueue& queue,
                KnownFiles& files);

  /// Each set has the `name` that a request calls it by, a `label`, and `sliders`, each with a `label` and the
  /// `deviation` of w along it. One that `is_bank` is used through "edit", and any other through "strength".
  Json list() const;

  /// Computes and saves a set, unless it is there, and gives its name.
  std::string compute(directions::Method method);

 private:
  void add(const std::string& name, const std::string& label);
  std::string file_name(directions::Method method) const;

  const weights::GeneratorModel& model_;
  Renderer& renderer_;
  DeviceQueue& queue_;
  KnownFiles& files_;
  mutable std::mutex mutex_;
  std::map<std::string, Json> sets_;
};

}  // namespace gan::explore
