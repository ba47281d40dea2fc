#pragma once

#include <filesystem>
#include <vector>

#include "pipelines/restore/job.h"
#include "weights/faces/networks.h"

namespace gan::restore {

struct WeightsFile {
  weights::FaceNetwork network;
  std::filesystem::path path;
};

/// The files of the networks that the job needs. Unless the job names a folder, those that the cache lacks are
/// downloaded. A UserError lists those that are still missing, with their addresses.
std::vector<WeightsFile> find_weights(const Job& job);

}  // namespace gan::restore
