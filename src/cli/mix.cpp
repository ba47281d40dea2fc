#include "cli/mix.h"

#include "base/error.h"
#include "cli/benchmark_report.h"
#include "cli/from_flag.h"
#include "cli/picture_flags.h"
#include "cli/report.h"
#include "pipelines/generate/benchmark.h"

namespace gan::cli {

void MixCommand::declare(Flags& flags) {
  declare_from_flag(flags, job, Renderer::kMix);
  declare_network_flag(flags, job.network);
  flags.option("--rows", {"LIST", "1-3"}, "The rows' seeds, such as 1,2,5-7", [this](const auto& text) {
    job.rows = generate::Seeds(text);
    has_rows = true;
  });
  flags.option("--cols", {"LIST", "10-13"}, "The columns' seeds", [this](const auto& text) {
    job.columns = generate::Seeds(text);
    has_columns = true;
  });
  flags.option("--styles", {"LIST", "0-6"}, "The rows of w that come from the column's seed (default 0-6)",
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
