#pragma once

#include "pipelines/metrics/job.h"
#include "pipelines/metrics/sampling.h"
#include "pipelines/metrics/set_features.h"

namespace gan::metrics {

struct Result {
  std::vector<double> values;  ///< for the metric's result_keys
  int64_t generated = 0;
  std::optional<int64_t> real{};  ///< the number of real pictures, unless a file of statistics does not say
  double seconds = 0;             ///< with the whole of a pass that it shared
  bool is_counted = true;         ///< false if `generated` is only assumed, for another program's statistics
};

/// Holds what the subjects of a job share: the feature networks on their device, and the real side of each metric.
/// Failures are UserErrors.
class Measurer {
 public:
  /// Loads the weights that the job needs. `data` is null if it needs none. All three must outlive this object.
  Measurer(const Job& job, PictureSet* data, const jobs::Observer& observer);

  /// Measures the real pictures for all of the job's metrics, unless that is done.
  void measure_data();

  /// The moments of all the real pictures.
  const models::Moments& moments_of_data();

  /// One pass of samples serves all those of `metrics` that compare features.
  std::vector<Result> measure(const weights::GeneratorModel& model, const Samples& samples,
                              const std::vector<Metric>& metrics);

  /// Measures a set of pictures, or a file of their statistics, in the place of a generator.
  std::vector<Result> measure(PictureSet& images, const std::vector<Metric>& metrics);

  /// All that a metric's result depends on, apart from its subject.
  jobs::Provenance provenance_of(const Metric& metric);

  const FeatureNetworks& networks() const { return networks_; }
  const WeightDigests& digests() const { return digests_; }

 private:
  bool takes_statistics(const Metric& metric) const { return metric.kind == Kind::kFid && statistics_; }
  int64_t real_count(const Metric& metric) const;
  Result compare(const Metric& metric, const Features& generated, const std::optional<Statistics>& in_their_place);
  double fid(const Metric& metric, const Features& generated, const std::optional<Statistics>& in_their_place);

  const Job& job_;
  PictureSet* data_;
  const jobs::Observer& observer_;
  std::optional<Statistics> statistics_;
  FeatureNetworks networks_;
  WeightDigests digests_;
  std::shared_ptr<models::Lpips> lpips_;
  std::string lpips_digest_;
  std::map<int64_t, Features> real_;            ///< by the number of pictures
  std::map<int64_t, FrechetDistance> frechet_;  ///< likewise
};

}  // namespace gan::metrics
