#pragma once

#include <filesystem>
#include <vector>

#include "pipelines/faces/job.h"
#include "weights/faces/networks.h"

namespace gan::pipelines::faces {

struct WeightsFile {
  weights::FaceNetwork network;
  std::filesystem::path path;
};

/// The files of the networks that the job needs. A UserError lists those that are missing, with their addresses.
std::vector<WeightsFile> find_weights(const Job& job);

}  // namespace gan::pipelines::faces
