#include "pipelines/generate/benchmark.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "base/error.h"
#include "base/temporary_folder.h"
#include "base/text.h"
#include "jobs/layer_times.h"
#include "jobs/measuring.h"
#include "hub/network.h"
#include "pipelines/generate/production.h"
#include "pipelines/generate/series.h"
#include "runtime/gpu.h"

namespace gan::pipelines {
namespace {

/// Each measurement goes on for about this long, so that a card's clock settles where its power limit puts it.
constexpr double kMillisecondsToMeasure = 1500;

/// The job's pictures, and after them the same with the seeds that follow.
Item item_at(const Series& series, int64_t index) {
  Item item = series[index % series.size()];
  item.shot.seed += index - index % series.size();
  return item;
}

runtime::Tensors first_batch(Renderer& renderer, const Series& series) {
  std::vector<Shot> shots(renderer.plan().batch);
  std::vector<const Shot*> batch(shots.size());
  for (int64_t i = 0; i < std::ssize(shots); ++i) {
    shots[i] = item_at(series, i).shot;
    batch[i] = &shots[i];
  }
  return renderer.engine().inputs_for(batch);
}

/// The time of each batch after the warm-up.
std::vector<double> time_network(Renderer& renderer, const runtime::Tensors& inputs, std::optional<int> iterations) {
  constexpr int kFewest = 3;
  const auto run = [&] { return milliseconds_of([&] { renderer.engine().run_network(inputs); }); };
  double warm = run();
  if (renderer.plan().graph) {
    run();  // the capture
    warm = run();
  }
  std::vector<double> times(iterations.value_or(std::max(kFewest, static_cast<int>(kMillisecondsToMeasure / warm))));
  std::ranges::generate(times, run);
  return times;
}

/// Sends a job's files to a folder that goes with this object, and times it from when its model is loaded.
class TrialRun {
 public:
  explicit TrialRun(Delivery& delivery) {
    delivery = {folder_.path(), delivery.format, delivery.save_latents, /*resume=*/false, {}, {}};
  }

  Observer observer() {
    return {.started = [this](auto) { start_ = Clock::now(); },
            .finished =
                [this](const PictureResult& result) {
                  if (!result.error.empty()) throw UserError(result.error);
                  ++files_;
                }};
  }

  double milliseconds_a_file() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count() / static_cast<double>(files_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  TemporaryFolder folder_;
  Clock::time_point start_;
  int64_t files_ = 0;
};

double time_files(Job job, Renderer& renderer, const Recorder& recorder, const Series& series, int64_t pictures) {
  TrialRun trial(job.delivery);
  const Observer observer = trial.observer();
  Production production(job, renderer, recorder, observer, {});
  recorder.note({});  // waits for the model's hash
  observer.started(pictures);
  production.run(0, pictures, [&](int64_t number) {
    Item item = item_at(series, number);
    return Entry{number, std::move(item.shot), production.destinations().order(item.key, concat(number), item.record)};
  });
  return trial.milliseconds_a_file();
}

BenchmarkReport benchmark_network(const Job& job, const BenchmarkOptions& options, bool with_latents, bool with_files) {
  constexpr int64_t kLongJob = std::numeric_limits<uint32_t>::max();
  BenchmarkReport report;
  const auto start = std::chrono::steady_clock::now();
  const weights::GeneratorModel model = hub::open_network(job.network);
  const Series series = SeriesMaker(Outline(model)).make(job.request);
  Renderer renderer(model, job.runtime,
                    {kLongJob, with_latents || series.has_offsets(), job.request.settings.noise_mode});
  report.load_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  const runtime::Target& target = renderer.target();
  report.network = renderer.outline().origin;
  describe_run(target, job.runtime, report);
  report.resolution = renderer.outline().picture.height;
  report.width = renderer.outline().picture.width;
  report.batch = renderer.plan().batch;

  if (!target.device.is_cpu()) runtime::gpu::reset_peak(target.device);  // of the tuner's trials
  runtime::Tensors inputs = first_batch(renderer, series);
  const std::vector<double> times = time_network(renderer, inputs, options.iterations);
  report.iterations = static_cast<int>(times.size());
  report.ms_per_image = median(times) / report.batch;
  if (with_files) {
    report.ms_per_image_end_to_end =
        time_files(job, renderer, Recorder(model), series, int64_t{report.iterations} * report.batch);
  }
  report.peak_memory_mib = peak_memory_mib(target.device);
  if (options.layers) {
    for (at::Tensor& input : inputs) input = input.to(target.device);
    report.layers = time_layers(target, report.batch, report.iterations, [&](const models::StepObserver& observer) {
      renderer.engine().run_steps(inputs, observer);
    });
  }
  return report;
}

}  // namespace

BenchmarkReport benchmark_images(const ImagesJob& job, const BenchmarkOptions& options) {
  return benchmark_network(job, options, job.delivery.save_latents, /*with_files=*/true);
}

BenchmarkReport benchmark_mix(const MixJob& job, const BenchmarkOptions& options) {
  BenchmarkReport report = benchmark_network(job, options, /*with_latents=*/true, /*with_files=*/false);
  MixJob trial_job = job;
  TrialRun trial(trial_job.delivery);
  render_mix(trial_job, trial.observer());
  report.ms_per_image_end_to_end = trial.milliseconds_a_file();
  return report;
}

BenchmarkReport benchmark_video(const VideoJob& job, const BenchmarkOptions& options) {
  BenchmarkReport report = benchmark_network(job, options, /*with_latents=*/true, /*with_files=*/false);
  VideoJob trial_job = job;
  TrialRun trial(trial_job.delivery);
  trial_job.output = trial_job.delivery.outdir / concat("video", job.output.extension().string());
  trial_job.most_frames = std::max<int64_t>(1, int64_t{report.iterations} * report.batch / job.grid.cells());
  const VideoResult result = render_video(trial_job, trial.observer());
  report.ms_per_image_end_to_end = trial.milliseconds_a_file() / static_cast<double>(job.grid.cells());
  if (result.pace) report.slower_part = result.pace->slower();
  return report;
}

}  // namespace gan::pipelines
