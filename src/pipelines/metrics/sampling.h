// The passes over a generator's samples.
#pragma once

#include "jobs/output.h"
#include "models/features/lpips.h"
#include "pipelines/generate/session.h"
#include "pipelines/metrics/features.h"
#include "pipelines/metrics/samples.h"

namespace gan::metrics {

/// Draws the samples as rendering does, and gives their features. The pictures stay on the device.
Features features_of(const Samples& samples, generate::GeneratorSession& session, Needs needs,
                     const FeatureNetworks& networks, const jobs::Observer& observer);

/// A generator in float32, for the metrics that compare its pictures before they are rounded to bytes. When memory runs
/// out it halves the batch.
class FloatSampler {
 public:
  /// `samples` and `observer` must outlive this object.
  FloatSampler(const weights::GeneratorModel& model, const Samples& samples, const runtime::Target& target,
               const runtime::Options& options, const jobs::Observer& observer);

  /// The perceptual path length in W, at the paths' ends, after Karras et al. (2020). `lpips` is in float32.
  double path_length(const models::Lpips& lpips, double step = 1e-4);

  /// The PSNR for each of these kinds of equivariance, which share the unmoved pictures.
  std::vector<double> equivariance(const std::vector<Kind>& kinds);

 private:
  /// Gives `work` all samples in order, in batches that do not cross a multiple of `group`.
  void for_each_batch(int64_t group, const char* remark,
                      const std::function<void(int64_t first, std::vector<generate::Sample>)>& work);

  /// generate::network_inputs, on the device.
  runtime::Tensors inputs_for(const std::vector<generate::Sample>& batch) const;
  at::Tensor ws_of(const runtime::Tensors& inputs) const;

  const Samples& samples_;
  runtime::Target target_;
  runtime::Options options_;
  const jobs::Observer& observer_;
  std::shared_ptr<models::Generator> generator_;
  int batch_;
};

}  // namespace gan::metrics
