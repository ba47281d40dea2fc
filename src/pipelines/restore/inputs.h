// Which files a job reads, and what it calls their results.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipelines/restore/job.h"

namespace gan::restore {

struct Input {
  std::filesystem::path file;
  std::filesystem::path name;  ///< what its outputs' names start with: its sub-folder and stem. No other has the same
};

/// Lists all the inputs, whatever the shard, sorted by path. Files that are left out are named in the log. Finding
/// nothing is a UserError.
std::vector<Input> list_inputs(const Job& job);

bool is_video(const Job& job);

}  // namespace gan::restore
