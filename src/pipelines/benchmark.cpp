#include "pipelines/benchmark.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/temporary_folder.h"
#include "base/text.h"
#include "pipelines/latents.h"
#include "pipelines/layer_times.h"
#include "pipelines/measuring.h"
#include "pipelines/network.h"
#include "pipelines/png_files.h"
#include "runtime/gpu.h"

namespace gan::pipelines {
namespace {

/// Each measurement goes on for about this long, so that a card's clock settles where its power limit puts it.
constexpr double kMillisecondsToMeasure = 1500;

/// A batch of the job's seeds, made up with the seeds that follow them.
runtime::Tensors first_batch(const Renderer& renderer, const ImagesJob& job) {
  std::vector<uint32_t> seeds(renderer.plan().batch);
  for (int64_t i = 0; i < std::ssize(seeds); ++i) seeds[i] = i < job.seeds.size() ? job.seeds[i] : seeds[i - 1] + 1;
  return make_inputs(renderer.outline(), job.settings, seeds);
}

/// The time of each batch after the warm-up.
std::vector<double> time_network(Renderer& renderer, const runtime::Tensors& inputs, std::optional<int> iterations) {
  constexpr int kFewest = 3;
  const auto run = [&] { return milliseconds_of([&] { renderer.run_network(inputs); }); };
  double warm = run();
  if (renderer.plan().graph) {
    run();  // the capture
    warm = run();
  }
  std::vector<double> times(iterations.value_or(std::max(kFewest, static_cast<int>(kMillisecondsToMeasure / warm))));
  std::ranges::generate(times, run);
  return times;
}

double time_end_to_end(Renderer& renderer, ImagesJob job, int64_t pictures) {
  const TemporaryFolder folder;
  job.outdir = folder.path();
  job.seeds = Seeds(concat("0-", pictures - 1));
  const auto stop_at_failure = [](const PictureResult& result) {
    if (!result.error.empty()) throw UserError(result.error);
  };
  return milliseconds_of([&] { write_png_files(renderer, job, {nullptr, stop_at_failure}); }) /
         static_cast<double>(pictures);
}

}  // namespace

BenchmarkReport benchmark_images(const ImagesJob& job, const BenchmarkOptions& options) {
  BenchmarkReport report;
  std::optional<Renderer> loaded;
  report.load_seconds = milliseconds_of([&] {
                          constexpr int64_t kLongJob = std::numeric_limits<uint32_t>::max();
                          loaded.emplace(open_network(job.network), job.settings, job.runtime, kLongJob);
                        }) /
                        1000;
  Renderer& renderer = *loaded;
  const runtime::Target& target = renderer.target();
  report.network = renderer.outline().origin;
  describe_run(target, job.runtime, report);
  report.resolution = renderer.outline().picture.height;
  report.width = renderer.outline().picture.width;
  report.batch = renderer.plan().batch;

  if (!target.device.is_cpu()) runtime::gpu::reset_peak(target.device);  // of the tuner's trials
  runtime::Tensors inputs = first_batch(renderer, job);
  const std::vector<double> times = time_network(renderer, inputs, options.iterations);
  report.iterations = static_cast<int>(times.size());
  report.ms_per_image = median(times) / report.batch;
  report.ms_per_image_end_to_end = time_end_to_end(renderer, job, int64_t{report.iterations} * report.batch);
  report.peak_memory_mib = peak_memory_mib(target.device);
  if (options.layers) {
    for (at::Tensor& input : inputs) input = input.to(target.device);
    report.layers = time_layers(target, report.batch, report.iterations,
                                [&](const models::StepObserver& observer) { renderer.run_steps(inputs, observer); });
  }
  return report;
}

}  // namespace gan::pipelines
