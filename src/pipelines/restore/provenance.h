// What the record of a restored file holds. docs/formats.md lists the keys.
#pragma once

#include <future>
#include <map>
#include <vector>

#include "base/files.h"
#include "jobs/provenance.h"
#include "pipelines/restore/weights_folder.h"

namespace gan::restore {

/// The part of the record that a job's results share: the command, the digests of its weights and its mask, and the
/// settings that shape a result. Failures are UserErrors.
class JobProvenance {
 public:
  /// Finds the job's weights, and hashes them on other threads. `job` must outlive this object.
  explicit JobProvenance(const Job& job);

  const JobWeights& weights() const { return weights_; }

  /// Waits for the digests, and fails if one of their files has been saved over since this object was made. Call it
  /// once those files are loaded.
  void confirm() const;

  /// The record of what is made of a photo or video. This reads the whole file. Any thread may call it.
  jobs::Provenance of(const std::filesystem::path& input) const;

 private:
  const Job& job_;
  JobWeights weights_;
  std::map<std::filesystem::path, FileVersion> versions_;
  std::shared_future<jobs::Provenance> settings_;
};

/// The record of one of an input's results. It is the one that a job with that fidelity alone would give it.
jobs::Provenance result_provenance(jobs::Provenance input, size_t result);

/// The part of a result's record that shapes its crops, which runs with other settings share.
jobs::Provenance crop_provenance(const jobs::Provenance& result);

}  // namespace gan::restore
