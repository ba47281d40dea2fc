#include "cli/project.h"

#include <climits>

#include "base/interrupt.h"
#include "base/log.h"
#include "cli/benchmark_report.h"
#include "cli/picture_flags.h"
#include "cli/report.h"
#include "cli/values.h"

namespace gan::cli {

void ProjectCommand::declare(Flags& flags) {
  constexpr int kMostSteps = 1'000'000;
  project::Settings& settings = job.settings;
  declare_network_flag(flags, job.network);
  flags.option("--target", {"PICTURE|FOLDER", "photo.jpg"}, "What to find; a folder's pictures each get a sub-folder",
               [this](const auto& text) { job.target = read_path(text); });
  flags.toggle("--recursive", "Also take the sub-folders' pictures", job.recursive);
  flags.toggle("--align", "Find the face, and crop it as FFHQ does", job.align);
  flags.option("--detection-model", {"NAME", "retinaface_mobile0.25"},
               "For --align: retinaface_resnet50 (default) or retinaface_mobile0.25",
               [this](const auto& text) { job.mobile_detector = read_is_mobile_detector(text); });

  flags.section("Search");
  flags.option("--method", {"lbfgs|adam"}, "adam is NVIDIA's method, which also fits the noise (default lbfgs)",
               [&](const auto& text) {
                 settings.method = read_choice<project::Method>(
                     text, {{"lbfgs", project::Method::kLbfgs}, {"adam", project::Method::kAdam}});
               });
  flags.option("--num-steps", {"N", "300"}, "The most steps (default 150, or 1000 for adam)",
               [&](const auto& text) { settings.steps = read_integer(text, 1, kMostSteps); });
  flags.option("--space", {"w|w+"}, "w+ fits better, and edits worse (default w)", [&](const auto& text) {
    settings.w_plus = read_choice<bool>(lowercase(text), {{"w", false}, {"w+", true}});
  });
  flags.option("--start", {"FILE", "projected_w.npz"}, "A latent to start from (default: the mean w)",
               [this](const auto& text) { job.start = read_path(text); });
  flags.option("--class", {"N", "3"}, "The class to start from (default: all of them)",
               [&](const auto& text) { settings.label = read_integer(text, 0, INT_MAX); });
  flags.option("--seed", {"N", "7"}, "For adam: the seed of its jitter and first noise (default 303)",
               [&](const auto& text) { settings.seed = read_seed(text); });

  flags.section("Files");
  declare_outdir_flag(flags, job.files);
  flags.boolean("--save-video", "Also write proj.mp4, with a frame for each step",
                [this](bool on) { job.save_video = on; });
  declare_weights_flag(flags, job.weights_dir);
  declare_output_flags(flags, job.files);
  declare_runtime_flags(flags, job.runtime, "auto: fp16 on a GPU with tensor cores");
  timing.declare(flags);
  reporting.declare(flags);
}

int ProjectCommand::run() const {
  timing.check_whole_job();
  reporting.apply();
  if (timing.wanted)
    return run_benchmark(timing, job.runtime, reporting, [&] { return project::benchmark(job, timing.options); });
  if (job.target.empty()) throw UsageError("project needs --target, such as --target photo.jpg.");
  if (job.mobile_detector && !job.align) throw UsageError("--detection-model needs --align.");
  Report report("projection", reporting);
  const int status = report.finish(project::run(job, report.observer()));
  if (interrupted()) {
    log::info(
        "That begins a stopped search anew. To go on from its projected_w.npz, pass that to --start, with another "
        "--outdir.");
  }
  return status;
}

}  // namespace gan::cli
