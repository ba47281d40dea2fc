#include "cli/metrics.h"

#include <algorithm>
#include <iomanip>
#include <iostream>

#include "base/log.h"
#include "cli/benchmark_report.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/values.h"

namespace gan::cli {
namespace {

using metrics::Metric;

std::vector<Metric> read_metrics(std::string_view text) {
  std::vector<Metric> chosen;
  if (lowercase(std::string(text)) == "none") return chosen;
  for (const std::string_view name : split(text, ',')) {
    const auto* const found = std::ranges::find(metrics::kMetrics, name, &Metric::name);
    if (found == metrics::kMetrics.end()) {
      std::vector<std::string_view> names(metrics::kMetrics.size());
      std::ranges::transform(metrics::kMetrics, names.begin(), &Metric::name);
      throw UsageError(
          concat("'", name, "' is not one of ", join(names, ", "), ". --samples sets another count than 50k."));
    }
    if (std::ranges::count(chosen, *found) == 0) chosen.push_back(*found);
  }
  return chosen;
}

void check_metrics(const metrics::Job& job) {
  if (job.metrics.empty() && job.save_stats.empty())
    throw UsageError("there is nothing to do. Pass --metrics or --save-stats.");
  for (const Metric& metric : job.metrics) {
    if (metric.needs_network() && !job.images.empty())
      throw UsageError(concat(metric.name, " measures a network, and cannot go with --images."));
    if (job.samples < metric.least_samples())
      throw UsageError(concat(metric.name, " needs --samples of at least ", metric.least_samples(), "."));
  }
}

/// A row for each network, with a star at each result's best.
std::string comparison_table(const metrics::Comparison& comparison) {
  Table table{{"Network"}};
  for (const std::string& network : comparison.networks) table.push_back({network});
  for (const metrics::Curve& curve : comparison.curves) {
    table.front().push_back(curve.key + "  ");
    for (size_t i = 0; i < curve.values.size(); ++i) {
      table[i + 1].push_back(
          concat(std::showpoint, std::setprecision(4), curve.values[i], i == curve.best ? " *" : "  "));
    }
  }
  const metrics::Curve& first = comparison.curves.front();
  return concat("\n", format_table(table, 1), "\nBest by ", first.key, ": ", printable(comparison.networks[first.best]),
                "\n");
}

void print_comparison(const metrics::Summary& summary, const Reporting& reporting) {
  const metrics::Comparison& comparison = *summary.comparison;
  if (reporting.json) {
    Json line = {{"chart", summary.chart.empty() ? Json() : Json(summary.chart.string())}};
    for (const metrics::Curve& curve : comparison.curves) line["best"][curve.key] = comparison.networks[curve.best];
    print_json(line);
  } else {
    std::cout << comparison_table(comparison) << std::flush;
  }
  if (!summary.chart.empty()) log::info(concat("Wrote ", summary.chart.string(), "."));
}

}  // namespace

void MetricsCommand::declare(Flags& flags) {
  using metrics::Resize;
  flags.section("What is measured");
  flags.list_option("--network,--model,--ckpt", {"MODEL", "model.pkl"},
                    "A model, or a training run's folder; may be repeated (default: a demo)",
                    [this](const auto& texts) {
                      job.networks.resize(texts.size());
                      std::ranges::transform(texts, job.networks.begin(), read_path);
                    });
  flags.option("--images", {"SET", "samples"}, "Pictures to measure in the place of a model's",
               [this](const auto& text) { job.images = read_path(text); });
  flags.exclude("--images", "--network");
  flags.option("--data", {"SET", "real.zip"},
               "The real pictures: a zip, a folder, or an .npz of them or of mu and sigma",
               [this](const auto& text) { job.data = read_path(text); });
  flags.option("--metrics", {"NAME,...", "fid50k_full,kid50k_full"}, "As listed below, or none (default fid50k_full)",
               [this](const auto& text) {
                 job.metrics = read_metrics(text);
                 has_metrics = true;
               });
  flags.option("--samples", {"N", "5000"}, "How many pictures to draw (default 50000)",
               [this](const auto& text) { job.samples = read_integer(text, 1, kMostSamples); });
  flags.option("--seed", {"N", "7"}, "Another number draws other pictures (default 0)",
               [this](const auto& text) { job.seed = read_seed(text); });
  flags.boolean("--mirror", "Add mirrored copies of the real pictures", [this](bool on) { job.mirror = on; });
  flags.option("--resize", {"tf|pytorch|clean"}, "As NVIDIA, pytorch-fid or clean-fid do it (default tf)",
               [this](const auto& text) {
                 job.resize = read_choice<Resize>(
                     text, {{"tf", Resize::kTensorFlow}, {"pytorch", Resize::kPyTorch}, {"clean", Resize::kClean}});
               });

  flags.section("Files");
  flags.option("--save-stats", {"FILE", "stats.npz"}, "Write mu and sigma of --data as an .npz",
               [this](const auto& text) { job.save_stats = read_path(text); });
  declare_outdir_flag(flags, job.files);
  declare_weights_flag(flags, job.weights_dir);
  declare_output_flags(flags, job.files);
  declare_runtime_flags(flags, job.runtime, "Of the generator; the feature networks run in fp32");
  timing.declare(flags);
  reporting.declare(flags);
}

int MetricsCommand::run() const {
  timing.check_whole_job();
  metrics::Job whole = job;
  const bool only_statistics = !job.save_stats.empty() && job.networks.empty() && job.images.empty();
  if (!has_metrics && !only_statistics) whole.metrics = {metrics::kMetrics.front()};
  if (job.networks.empty()) whole.networks = {""};
  check_metrics(whole);
  reporting.apply();
  if (timing.wanted)
    return run_benchmark(timing, job.runtime, reporting, [&] { return metrics::benchmark(whole, timing.options); });

  Report report("file", reporting);
  const metrics::Summary summary =
      metrics::run(whole, [&](const Json& line) { report.print(line); }, report.observer());
  if (summary.comparison) print_comparison(summary, reporting);
  if (summary.failures > 0) log::error(concat(counted(summary.failures, "failure"), ": see above."));
  return report.finish(summary.failures);
}

}  // namespace gan::cli
