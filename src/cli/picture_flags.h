// The flags that rendering, `video`, `mix` and the lines of a jobs file share.
#pragma once

#include "cli/common_flags.h"
#include "pipelines/generate/job.h"

namespace gan::cli {

void declare_network_flag(Flags& flags, std::string& network);

/// Declares the flags for truncation, class, noise and transform.
void declare_setting_flags(Flags& flags, generate::Request& request);

/// Declares the flags for seeds, latents, an edit, and the settings.
void declare_request_flags(Flags& flags, generate::Request& request, generate::Seeds::Repeats repeats);

/// Declares the flags for the upscaler, the size and the quality.
void declare_finishing_flags(Flags& flags, generate::Finishing& finishing);

/// Declares --thumbnail and --labels.
void declare_cell_flags(Flags& flags, generate::CellStyle& style);

/// Declares the finishing, --outdir, --format, --overwrite, --resume and --shard.
void declare_file_flags(Flags& flags, generate::Job& job, bool outdir_is_o);

void note_idle_quality(const generate::Job& job);

/// Declares the runtime's flags, and those of timing and reporting.
void declare_running_flags(Flags& flags, generate::Job& job, Timing& timing, Reporting& reporting);

/// Reads "4x3" or "4,3": columns, then rows.
generate::Grid read_grid(std::string_view text);

/// Reads rows of w, which are written like seeds.
generate::Seeds read_styles(const std::string& text);

/// Throws a UsageError for a strength without a direction.
void check_edit(const generate::Request& request);

}  // namespace gan::cli
