#include "cli/render.h"

#include <cstdlib>

#include "base/log.h"
#include "cli/benchmark_report.h"
#include "cli/from_flag.h"
#include "cli/jobs_file.h"
#include "cli/picture_flags.h"
#include "cli/report.h"
#include "cli/values.h"
#include "media/file_kind.h"
#include "pipelines/generate/benchmark.h"
#include "pipelines/generate/output_names.h"

namespace gan::cli {
namespace {

/// Takes a folder, or the name of a single picture.
void read_output(const std::filesystem::path& path, generate::ImagesJob& job) {
  job.output.clear();
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored) ||
      (media::kind_by_name(path) == media::FileKind::kOther && path.extension() != ".npz")) {
    job.files.folder = path;
  } else if (generate::picture_format_by_name(path)) {
    job.output = path;
    job.files.folder = path.has_parent_path() ? path.parent_path() : ".";
  } else {
    throw UsageError(concat("'", path.string(), "' does not end in .png, .jpg or .webp. For a folder, end it in /."));
  }
}

int render_jobs(generate::ImagesJob job, const std::filesystem::path& path, Reporting reporting) {
  if (path == "-" && !job.format) {
    throw UsageError(
        "--format npz cannot go with --jobs -, since its file is whole only at the end. Name a file of jobs.");
  }
  if (!job.output.empty()) throw UsageError("-o cannot name a picture with --jobs. Give each line an \"output\".");
  if (!job.grid && !job.cell_style.is_plain()) throw UsageError("with --jobs, --thumbnail and --labels need --grid.");
  JobsFile file(path, job.request);
  job.files.inputs.push_back(path);
  if (path == "-") reporting.json = true;
  Report report("picture", reporting);
  return report.finish(generate::render_lines(job, file.lines(), report.observer()));
}

}  // namespace

void RenderCommand::declare(Flags& flags) {
  declare_from_flag(flags, job, Renderer::kPictures);
  declare_network_flag(flags, job.network);
  declare_request_flags(flags, job.request, generate::Seeds::Repeats::kDropped);
  declare_file_flags(flags, job, /*outdir_is_o=*/false);
  flags.option("--output,-o", {"FOLDER|FILE", "print.png"}, "As --outdir, or the name of a single picture",
               [this, &flags](const auto& text) {
                 read_output(read_path(text), job);
                 outdir_is_idle = flags.is_given("--outdir");
               });
  flags.displaces("--outdir", "--output");
  flags.toggle("--save-latents", "Also write each picture's w, as seed0007.npz", job.save_latents);
  flags.option("--grid", {"WxH", "4x3"}, "Also write a contact sheet, grid.png",
               [this](const auto& text) { job.grid = read_grid(text); });
  declare_cell_flags(flags, job.cell_style);
  flags.option("--jobs", {"FILE|-", "pictures.jsonl"},
               "JSON Lines, one picture a line; with -, each is answered on standard output",
               [this](const auto& text) { jobs_file = read_path(text); });
  declare_running_flags(flags, job, timing, reporting);
}

int RenderCommand::run() const {
  timing.check();
  if (timing.wanted && !jobs_file.empty()) throw UsageError("--benchmark cannot go with --jobs. Leave one out.");
  reporting.apply();
  if (outdir_is_idle) log::info("--outdir has no effect with -o, which says where the files go.");
  if (!jobs_file.empty()) return render_jobs(job, jobs_file, reporting);
  check_edit(job.request);
  if (job.request.radius && !job.request.variations) log::info("--radius has no effect without --variations.");
  generate::ImagesJob named = job;
  if (!job.output.empty()) {
    named.format = generate::picture_format_by_name(job.output);
    if (job.format != media::Format::kPng && job.format != named.format)
      log::info("--format has no effect: the name that -o gives decides.");
    if (job.grid || !job.cell_style.is_plain()) log::info("-o names one picture, so there is no contact sheet.");
    named.grid.reset();
    named.cell_style = {};
  }
  note_idle_quality(named);
  if (timing.wanted) {
    return run_benchmark(timing, job.runtime, reporting,
                         [&] { return generate::benchmark_images(named, timing.options); });
  }
  Report report("picture", reporting);
  return report.finish(generate::render_images(named, report.observer()));
}

}  // namespace gan::cli
