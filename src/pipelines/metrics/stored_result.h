#pragma once

#include "pipelines/metrics/measurer.h"

namespace gan::metrics {

/// A metric's result in the cache, under a digest of how it was measured, for --resume. A file that is damaged or
/// cannot be written only means measuring again.
class StoredResult {
 public:
  explicit StoredResult(const jobs::Provenance& provenance);

  std::optional<Result> load(const Metric& metric) const;
  void store(const Result& result) const;

 private:
  std::optional<std::filesystem::path> file_;
};

}  // namespace gan::metrics
