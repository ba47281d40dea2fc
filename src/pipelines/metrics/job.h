// Measures generators, or a set of pictures. No torch header, so that the command line can fill it in.
#pragma once

#include <optional>

#include "jobs/benchmark.h"
#include "jobs/output.h"
#include "pipelines/metrics/metric.h"
#include "runtime/options.h"

namespace gan::metrics {

struct Job {
  std::vector<std::string> networks;  ///< each as hub::open_network takes it, or a training run's folder
  std::filesystem::path images;       ///< is measured in the place of the networks, unless it is empty
  std::filesystem::path data;         ///< the real pictures; by default, those that a training run names
  std::vector<Metric> metrics;
  int64_t samples = kUsualSamples;
  uint32_t seed = 0;
  std::optional<bool> mirror;  ///< by default, as in the training run whose data is taken
  Resize resize = Resize::kTensorFlow;
  std::filesystem::path save_stats;   ///< gets the mean and the covariance of `data`, unless it is empty
  std::filesystem::path weights_dir;  ///< if empty, the cache, into which what is missing is downloaded
  jobs::OutputOptions files{.folder = "out"};
  runtime::Options runtime;
};

/// One result over all the networks that were measured.
struct Curve {
  std::string key;  ///< such as "fid50k_full"
  std::vector<double> values;
  size_t best = 0;  ///< the place of the best value
};

/// The results of measuring several networks, as one curve for each metric.
struct Comparison {
  std::vector<std::string> networks;
  std::vector<double> kimg;  ///< how far training had come at each, if all their names say so
  std::vector<Curve> curves;
};

struct Summary {
  int64_t failures = 0;
  std::optional<Comparison> comparison{};
  std::filesystem::path chart{};  ///< of the comparison
};

/// Gives `report` NVIDIA's line for each metric of each network, as soon as it is known. One network that fails does
/// not stop the others. What stops them all, such as a bad picture in the data, is a UserError.
Summary run(const Job& given, const std::function<void(const jobs::Output::Json& line)>& report,
            const jobs::Observer& observer = {});

/// Times a sample for FID, from its seed to the sums of its features. It needs no data.
jobs::BenchmarkReport benchmark(const Job& given, const jobs::BenchmarkOptions& options);

}  // namespace gan::metrics
