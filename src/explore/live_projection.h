#pragma once

#include <atomic>

#include "explore/device_queue.h"
#include "explore/http.h"
#include "explore/job.h"
#include "explore/known_files.h"
#include "pipelines/project/projector.h"

namespace gan::explore {

/// Projects one uploaded picture at a time, and shows how far it has come. Any thread may use an object.
class LiveProjection {
 public:
  static constexpr size_t kLargestUpload = 64 << 20;

  /// All must outlive it.
  LiveProjection(const Job& job, const weights::GeneratorModel& model, Renderer& renderer, DeviceQueue& queue,
                 KnownFiles& files)
      : job_(job), model_(model), renderer_(renderer), queue_(queue), files_(files) {}

  /// Reads the picture in the call's body, opens the weights, and returns while the search goes on. Throws a UserError
  /// if those cannot be read, or if another search is under way.
  void start(const Call& call);
  /// Ends the search after its present step, and keeps the best that it has found.
  void stop() { stop_wanted_ = true; }

  /// Its `state` is idle, loading, searching, done or failed. It may have a `name`, a `step` of `steps`, `lpips`,
  /// `psnr`, the name of the saved `latent`, or an `error`.
  Json status() const;
  /// The target as it was cropped, and the picture of the latest step.
  Reply target() const { return encode(target_); }
  Reply preview() const { return encode(preview_); }

 private:
  struct Upload;
  using Shown = std::shared_ptr<const media::Picture>;

  Upload open(const Call& call) const;
  void find_latent(const Upload& upload);
  project::Projection search(const Upload& upload, const at::Tensor& target, const runtime::Target& where);
  void report(const Json& news);
  void report_failure(const std::exception& error);
  void show(const at::Tensor& pixels, Shown& place);
  Reply encode(const Shown& place) const;

  const Job& job_;
  const weights::GeneratorModel& model_;
  Renderer& renderer_;
  DeviceQueue& queue_;
  KnownFiles& files_;
  std::atomic<bool> stop_wanted_ = false;

  mutable std::mutex mutex_;
  Json status_ = {{"state", "idle"}};
  Shown target_, preview_;
};

}  // namespace gan::explore
