#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "hub/fixed_weights.h"
#include "pipelines/restore/job.h"

namespace gan::restore {

using hub::WeightsFile;

/// The files of the networks that a job needs.
struct JobWeights {
  std::vector<WeightsFile> faces;
  std::optional<upscale::Weights> upscaler{};

  std::vector<std::filesystem::path> files() const;
};

/// Finds them as hub::find_weights does.
JobWeights find_weights(const Job& job);

}  // namespace gan::restore
