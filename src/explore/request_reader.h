#pragma once

#include <mutex>

#include "explore/job.h"
#include "explore/known_files.h"
#include "pipelines/generate/sample_list.h"

namespace gan::explore {

/// Reads a request's body as a jobs line, within the server's limits. Failures are UserErrors. Any thread may use it.
class RequestReader {
 public:
  /// The job and the files must outlive it.
  RequestReader(const Job& job, const models::GeneratorInfo& model, const KnownFiles& files)
      : job_(job), model_(model), files_(files), checker_(model), cache_(model, /*stream=*/true) {}

  /// The line's names of files are replaced by their paths.
  generate::Request read(std::string_view line);

  /// Refuses a request for several pictures.
  generate::Sample only_sample(const generate::Request& request);

 private:
  void look_up(generate::LatentSource& source) const;

  const Job& job_;
  models::GeneratorInfo model_;
  const KnownFiles& files_;
  std::mutex mutex_;
  generate::RequestChecker checker_;
  generate::LatentCache cache_;
};

}  // namespace gan::explore
