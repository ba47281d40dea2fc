// The flags that rendering, `video`, `mix` and the lines of a jobs file share.
#pragma once

#include "cli/common_flags.h"
#include "pipelines/generate/job.h"

namespace gan::cli {

void declare_network_flag(Flags& flags, std::string& network);

/// Truncation, class, noise and transform.
void declare_setting_flags(Flags& flags, pipelines::PictureSettings& settings);

/// Seeds, latents, an edit, and the settings.
void declare_request_flags(Flags& flags, pipelines::Request& request, pipelines::Seeds::Repeats repeats);

/// --outdir, --format, --resume and --shard.
void declare_delivery_flags(Flags& flags, pipelines::Delivery& delivery);

/// The runtime's flags, and those of timing and reporting.
void declare_running_flags(Flags& flags, pipelines::Job& job, Timing& timing, Reporting& reporting);

/// "4x3" or "4,3": columns, then rows.
pipelines::Grid read_grid(std::string_view text);

/// Rows of w, written like seeds.
pipelines::Seeds read_styles(const std::string& text);

/// Throws a UsageError for a strength without a direction.
void check_edit(const pipelines::Request& request);

}  // namespace gan::cli
