#include "cli/render.h"

#include <climits>
#include <cstdlib>
#include <tuple>

#include "cli/benchmark_report.h"
#include "cli/render_report.h"
#include "cli/values.h"

namespace gan::cli {
namespace {

void declare_picture_flags(Flags& flags, pipelines::PictureSettings& settings) {
  flags.option("--truncation,--trunc", "PSI", "Below 1: more typical, less varied (default 1)",
               [&](const auto& text) { settings.truncation = read_number(text); });
  flags.option("--truncation-cutoff", "ROWS", "Truncate only the first rows of w (default all)",
               [&](const auto& text) { settings.truncation_cutoff = read_integer(text, 0, INT_MAX); });
  flags.option("--class", "N|random", "For a conditional model; random follows from the seed", [&](const auto& text) {
    if (text == "random") {
      settings.label = pipelines::RandomClass();
    } else {
      settings.label = int64_t{read_integer(text, 0, INT_MAX)};
    }
  });
  flags.option("--noise-mode", "const|random|none", "StyleGAN2's noise; random follows from the seed (default const)",
               [&](const auto& text) {
                 using enum models::NoiseMode;
                 settings.noise_mode =
                     read_choice<models::NoiseMode>(text, {{"const", kConst}, {"random", kRandom}, {"none", kNone}});
               });
  flags.option("--translate", "X,Y", "Move a StyleGAN3 picture, in picture widths (default 0,0)",
               [&](const auto& text) { std::tie(settings.translate_x, settings.translate_y) = read_pair(text); });
  flags.option("--rotate", "DEGREES", "Turn a StyleGAN3 picture (default 0)",
               [&](const auto& text) { settings.rotate = read_number(text); });
}

int render(const pipelines::ImagesJob& job, const Reporting& reporting) {
  RenderReport report(job.seeds.size(), reporting);
  const int64_t failures = pipelines::render_images(
      job, {.started = [&] { report.start(); }, .finished = [&](const auto& picture) { report.add(picture); }});
  report.finish();
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

void RenderCommand::declare(Flags& flags) {
  flags.section("Pictures");
  flags.option("--network,--model", "MODEL", "A file, folder, official name, URL or random:PRESET (default: a demo)",
               [this](const auto& text) { job.network = read_path(text); });
  flags.option("--seeds,--seed", "LIST", "Such as 7 or 0,1,4-6; writes seed0007.png (default 0)",
               [this](const auto& text) { job.seeds = pipelines::Seeds(text); });
  flags.option("--outdir", "FOLDER", "Where the pictures go (default out)",
               [this](const auto& text) { job.outdir = read_path(text); });
  declare_picture_flags(flags, job.settings);

  declare_runtime_flags(flags, job.runtime, "auto: the fastest that stays within 3 levels of fp32");
  timing.declare(flags);
  reporting.declare(flags);
}

int RenderCommand::run() const {
  timing.check();
  reporting.apply();
  if (!timing.wanted) return render(job, reporting);
  if (timing.ops) {
    print_benchmark(pipelines::benchmark_ops(job.runtime, timing.options.iterations), reporting);
  } else {
    print_benchmark(pipelines::benchmark_images(job, timing.options), reporting);
  }
  return EXIT_SUCCESS;
}

}  // namespace gan::cli
