#include "cli/mix.h"

#include "base/error.h"
#include "cli/benchmark_report.h"
#include "cli/picture_flags.h"
#include "cli/report.h"
#include "pipelines/generate/benchmark.h"

namespace gan::cli {

void MixCommand::declare(Flags& flags) {
  declare_network_flag(flags, job.network);
  flags.option("--rows", "LIST", "The rows' seeds, such as 1,2,5-7", [this](const auto& text) {
    job.rows = generate::Seeds(text);
    has_rows = true;
  });
  flags.option("--cols", "LIST", "The columns' seeds", [this](const auto& text) {
    job.columns = generate::Seeds(text);
    has_columns = true;
  });
  flags.option("--styles", "LIST", "The rows of w that come from the column's seed (default 0-6)",
               [this](const auto& text) { job.styles = read_styles(text); });
  declare_setting_flags(flags, job.request.settings);
  declare_file_flags(flags, job);
  flags.toggle("--save-latents", "Also write each picture's w, as ROW-COL.npz", job.save_latents);
  declare_running_flags(flags, job, timing, reporting);
}

int MixCommand::run() const {
  timing.check();
  if (!has_rows || !has_columns) throw UsageError("mix needs --rows and --cols, such as --rows 1-3 --cols 10-13.");
  reporting.apply();
  if (timing.wanted) {
    return run_benchmark(timing, job.runtime, reporting, [&] { return generate::benchmark_mix(job, timing.options); });
  }
  Report report("picture", reporting);
  return report.finish(generate::render_mix(job, report.observer()));
}

}  // namespace gan::cli
