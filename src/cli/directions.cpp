#include "cli/directions.h"

#include <climits>

#include "cli/picture_flags.h"
#include "cli/report.h"
#include "cli/values.h"

namespace gan::cli {

void DirectionsCommand::declare(Flags& flags) {
  using directions::Method;
  declare_network_flag(flags, job.network);
  flags.option("--seed", {"N", "7"}, "Of the picture that shows the directions (default 0)",
               [this](const auto& text) { job.seed = read_seed(text); });
  flags.option("--truncation,--trunc,--truncation-psi", {"PSI", "0.7"}, "Of that picture (default 0.7)",
               [this](const auto& text) { job.truncation = read_number(text); });
  flags.option("--class", {"N", "3"}, "Study and show only this class (default: all of them)",
               [this](const auto& text) { job.label = read_integer(text, 0, INT_MAX); });

  flags.section("Directions");
  flags.option("--method", {"pca|sefa"}, "GANSpace's principal components of w, or SeFa's closed form (default pca)",
               [this](const auto& text) {
                 job.method = read_choice<Method>(text, {{"pca", Method::kPca}, {"sefa", Method::kSefa}});
               });
  flags.option("--components", {"N", "5"}, "How many to keep (default 10)",
               [this](const auto& text) { job.components = read_integer(text, 1, INT_MAX); });
  flags.option("--samples", {"N", "5000"}, "How many w to study (default 300000, or 10000 for sefa)",
               [this](const auto& text) { job.samples = read_integer(text, 2, kMostSamples); });

  flags.section("Files");
  declare_outdir_flag(flags, job.files);
  declare_overwrite_flag(flags, job.files);
  flags.toggle("--resume", "Do nothing if an earlier run has made these files", job.files.resume);
  declare_runtime_flags(flags, job.runtime, "Of the sheet; the directions are found in fp32");
  reporting.declare(flags);
}

int DirectionsCommand::run() const {
  reporting.apply();
  Report report("file", reporting);
  return report.finish(directions::run(job, report.observer()));
}

}  // namespace gan::cli
