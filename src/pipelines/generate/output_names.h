// What a rendering job calls its files.
#pragma once

#include <filesystem>
#include <string>

#include "pipelines/generate/job.h"

namespace gan::generate {

/// Gives an output the file `name` in the job's folder and format, and with --save-latents `name`.npz beside it.
void name_output(const Job& job, const std::string& name, jobs::Output& output);

/// Gives an output a path that the user chose. Throws a UserError unless its extension names a format.
void name_output_at(const Job& job, const std::filesystem::path& path, jobs::Output& output);

/// The format that an extension names, among those that pictures are rendered in.
std::optional<media::Format> picture_format_by_name(const std::filesystem::path& path);

/// The .npz file that holds all of this shard's pictures, for a job without a picture format.
std::filesystem::path archive_path(const Job& job);

std::filesystem::path contact_sheet_path(const Job& job);

}  // namespace gan::generate
