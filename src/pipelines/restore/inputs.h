// Which files a job reads, and what it calls their results.
#pragma once

#include <filesystem>
#include <vector>

#include "jobs/input_files.h"
#include "pipelines/restore/job.h"

namespace gan::restore {

using jobs::Input;

/// The pictures and videos that the job names or that lie in its folders, each once and in that order.
std::vector<Input> list_inputs(const Job& job);

bool is_video(const std::filesystem::path& file);

/// Whether the job names one video and nothing else.
bool is_one_video(const Job& job);

}  // namespace gan::restore
