#include "pipelines/benchmark.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/mm.h>
#include <c10/core/DeviceGuard.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/temporary_folder.h"
#include "base/text.h"
#include "ops/tuning/stopwatch.h"
#include "ops/tuning/tuner.h"
#include "pipelines/latents.h"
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
  return make_inputs(renderer.model().architecture, job.settings, seeds);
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

/// What the device reaches on a large copy and a large matrix product.
LayerReport measure_ceilings(const runtime::Target& target) {
  const int64_t side = target.device.is_cpu() ? 2048 : 8192;
  const auto random = [&](int64_t rows) {
    return at::empty({rows, side}, at::TensorOptions(target.device).dtype(target.dtype)).uniform_(-1, 1);
  };
  const auto time = [&](const std::function<void()>& work) {
    return *ops::tuning::Tuner::measure(target.device, work);
  };
  const at::Tensor from = random(target.device.is_cpu() ? 8 * side : 2 * side);
  at::Tensor to = from.clone();
  const at::Tensor square = from.narrow(0, 0, side);
  return {.copy_gb_per_s = 2e-6 * static_cast<double>(from.nbytes()) / time([&] { to.copy_(from); }),
          .gemm_tflop_per_s = 2e-9 * std::pow(side, 3) / time([&] { square.mm(square.t()); }),
          .steps = {}};
}

LayerReport time_layers(const Renderer& renderer, runtime::Tensors inputs, int iterations) {
  constexpr int kMostIterations = 50;
  const runtime::Target& target = renderer.target();
  const c10::DeviceGuard on_device(target.device);
  LayerReport report = measure_ceilings(target);
  for (at::Tensor& input : inputs) input = input.to(target.device);

  std::vector<models::Step> steps;
  renderer.run_steps(inputs, [&](const models::Step& step) { steps.push_back(step); });
  // Nothing waits between passes, so the host runs ahead and its launches are not counted.
  ops::tuning::Stopwatch watch(target.device);
  for (int i = 0; i < std::min(iterations, kMostIterations); ++i) {
    renderer.run_steps(inputs, [&](const models::Step&) { watch.lap(); });
  }
  const std::vector<double> laps = watch.milliseconds();

  for (size_t i = 0; i < steps.size(); ++i) {
    std::vector<double> times;
    for (size_t lap = i; lap < laps.size(); lap += steps.size()) times.push_back(laps[lap]);
    const double gflop = steps[i].flop / 1e9;
    const double megabytes = steps[i].bytes / 1e6;
    report.steps.push_back({steps[i].layer, steps[i].name, median(times) / renderer.plan().batch, gflop, megabytes,
                            std::max(gflop / report.gemm_tflop_per_s, megabytes / report.copy_gb_per_s)});
  }
  return report;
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
  report.network = renderer.model().origin;
  describe_run(target, job.runtime, report);
  report.resolution = renderer.model().architecture.resolution();
  report.batch = renderer.plan().batch;

  if (!target.device.is_cpu()) runtime::gpu::reset_peak(target.device);  // of the tuner's trials
  const runtime::Tensors inputs = first_batch(renderer, job);
  const std::vector<double> times = time_network(renderer, inputs, options.iterations);
  report.iterations = static_cast<int>(times.size());
  report.ms_per_image = median(times) / report.batch;
  report.ms_per_image_end_to_end = time_end_to_end(renderer, job, int64_t{report.iterations} * report.batch);
  report.peak_memory_mib = peak_memory_mib(target.device);
  if (options.layers) report.layers = time_layers(renderer, inputs, report.iterations);
  return report;
}

}  // namespace gan::pipelines
