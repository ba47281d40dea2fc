#pragma once

#include <filesystem>
#include <vector>

#include "hub/fixed_weights.h"
#include "pipelines/restore/job.h"

namespace gan::restore {

using hub::WeightsFile;

/// The files of the networks that the job needs, as hub::find_weights gives them.
std::vector<WeightsFile> find_weights(const Job& job);

}  // namespace gan::restore
