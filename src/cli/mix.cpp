#include "cli/mix.h"

#include "base/error.h"
#include "cli/benchmark_report.h"
#include "cli/from_flag.h"
#include "cli/picture_flags.h"
#include "cli/report.h"
#include "pipelines/generate/benchmark.h"

namespace gan::cli {
namespace {

/// Seeds win over a file whose name is a list of numbers.
generate::MixJob::Headings read_headings(const std::string& text) {
  try {
    return generate::Seeds(text);
  } catch (const UsageError&) {
    std::error_code ignored;
    const bool names_file = text.find(".np") != std::string::npos || text.ends_with(".pt");
    if (!names_file && !std::filesystem::exists(text, ignored)) throw;
    return std::filesystem::path(text);
  }
}

}  // namespace

void MixCommand::declare(Flags& flags) {
  declare_from_flag(flags, job, Renderer::kMix);
  declare_network_flag(flags, job.network);
  flags.option("--rows,--projected-w", {"LIST|FILE", "1-3"}, "The rows' seeds, such as 1,2,5-7, or saved latents",
               [this](const auto& text) {
                 job.rows = read_headings(text);
                 has_rows = true;
               });
  flags.option("--cols", {"LIST|FILE", "10-13"}, "The same for the columns", [this](const auto& text) {
    job.columns = read_headings(text);
    has_columns = true;
  });
  flags.option("--styles", {"LIST", "0-6"}, "The rows of w that come from the column (default 0-6)",
               [this](const auto& text) { job.styles = read_styles(text); });
  declare_setting_flags(flags, job.request);
  declare_file_flags(flags, job, /*outdir_is_o=*/true);
  declare_cell_flags(flags, job.cell_style);
  flags.toggle("--save-latents", "Also write each picture's w, as ROW-COL.npz", job.save_latents);
  declare_running_flags(flags, job, timing, reporting);
}

int MixCommand::run() const {
  timing.check();
  if (!has_rows || !has_columns) throw UsageError("mix needs --rows and --cols, such as --rows 1-3 --cols 10-13.");
  if (!job.request.sweep.empty()) throw UsageError("mix takes one --truncation and one --class. Run it once for each.");
  reporting.apply();
  note_idle_quality(job);
  if (timing.wanted) {
    return run_benchmark(timing, job.runtime, reporting, [&] { return generate::benchmark_mix(job, timing.options); });
  }
  Report report("picture", reporting);
  return report.finish(generate::render_mix(job, report.observer()));
}

}  // namespace gan::cli
