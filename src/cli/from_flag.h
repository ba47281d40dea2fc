// --from, which takes a job's settings from the record in a rendered file.
#pragma once

#include "cli/flags.h"
#include "pipelines/generate/job.h"

namespace gan::cli {

/// The command that made a file. Each takes its own files, and those of a single picture.
enum class Renderer { kPictures, kMix, kVideo };

/// Call it before any other flag is declared.
void declare_from_flag(Flags& flags, generate::Job& job, Renderer renderer);

}  // namespace gan::cli
