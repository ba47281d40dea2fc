#include "cli/render.h"

#include <cstdlib>

#include "cli/benchmark_report.h"
#include "cli/jobs_file.h"
#include "cli/picture_flags.h"
#include "cli/report.h"
#include "cli/values.h"
#include "pipelines/generate/benchmark.h"

namespace gan::cli {
namespace {

int render_jobs(generate::ImagesJob job, const std::filesystem::path& path, Reporting reporting) {
  if (path == "-" && !job.format) {
    throw UsageError(
        "--format npz cannot go with --jobs -, since its file is whole only at the end. Name a file of jobs.");
  }
  JobsFile file(path, job.request);
  job.files.inputs.push_back(path);
  if (path == "-") reporting.json = true;
  Report report("picture", reporting);
  return report.finish(generate::render_lines(job, file.lines(), report.observer()));
}

}  // namespace

void RenderCommand::declare(Flags& flags) {
  declare_network_flag(flags, job.network);
  declare_request_flags(flags, job.request, generate::Seeds::Repeats::kDropped);
  declare_file_flags(flags, job);
  flags.toggle("--save-latents", "Also write each picture's w, as seed0007.npz", job.save_latents);
  flags.option("--grid", "WxH", "Also write a contact sheet, grid.png",
               [this](const auto& text) { job.grid = read_grid(text); });
  flags.option("--jobs", "FILE|-", "JSON Lines, one picture a line; with -, each is answered on standard output",
               [this](const auto& text) { jobs_file = read_path(text); });
  declare_running_flags(flags, job, timing, reporting);
}

int RenderCommand::run() const {
  timing.check();
  if (timing.wanted && !jobs_file.empty()) throw UsageError("--benchmark cannot go with --jobs. Leave one out.");
  reporting.apply();
  if (!jobs_file.empty()) return render_jobs(job, jobs_file, reporting);
  check_edit(job.request);
  if (timing.wanted) {
    return run_benchmark(timing, job.runtime, reporting,
                         [&] { return generate::benchmark_images(job, timing.options); });
  }
  Report report("picture", reporting);
  return report.finish(generate::render_images(job, report.observer()));
}

}  // namespace gan::cli
