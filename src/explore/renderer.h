#pragma once

#include <future>
#include <optional>

#include "pipelines/generate/finisher.h"
#include "pipelines/generate/session.h"

namespace gan::explore {

/// A picture on the host, which a thread can use without libtorch.
struct Drawing {
  media::Picture picture;
  std::vector<float> ws;
  int64_t batch;  ///< how many pictures were drawn with it, itself included
};

/// A sample that someone is waiting for.
struct PendingSample {
  generate::Sample sample;
  std::promise<Drawing> drawing{};
};

/// The generator on its device, once for a single picture and once for a batch, since a CUDA graph has one size. One
/// thread draws, and any may ask the rest.
class Renderer {
 public:
  /// The job must outlive it.
  Renderer(const generate::Job& job, const weights::GeneratorModel& model);

  /// Keeps each sample's promise, with a drawing or an error.
  void draw(std::vector<PendingSample> batch);

  /// The largest number of pictures that are worth drawing together.
  int batch() const { return batch_; }
  const models::GeneratorInfo& info() const { return single_.info(); }
  const runtime::Target& target() const { return target_; }
  const jobs::Provenance& model_provenance() const { return model_provenance_; }
  /// The whole record of a sample's picture.
  jobs::Provenance provenance_of(const generate::Sample& sample);

  /// The session for single pictures. Only the drawing thread may use it.
  generate::GeneratorSession& session() { return single_; }

 private:
  Drawing finish(const generate::Sample& drawn, int64_t batch);

  runtime::Target target_;
  int batch_;
  generate::GeneratorSession single_;
  std::optional<generate::GeneratorSession> batched_;
  generate::Finisher finisher_;
  jobs::Provenance model_provenance_;
};

}  // namespace gan::explore
