// Which files a job reads, and what it calls their results.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jobs/input_files.h"
#include "pipelines/restore/job.h"

namespace gan::restore {

using jobs::Input;

/// The job's pictures, as jobs::list_pictures gives them.
std::vector<Input> list_inputs(const Job& job);

bool is_video(const Job& job);

}  // namespace gan::restore
