#include "pipelines/generate/benchmark.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "hub/network.h"
#include "jobs/layer_times.h"
#include "jobs/measuring.h"
#include "pipelines/generate/render_to_files.h"
#include "pipelines/generate/sample_list.h"
#include "runtime/gpu.h"

namespace gan::generate {
namespace {

/// The job's samples, and after them the same again with the seeds that follow.
Sample endless_sample(const SampleList& samples, int64_t number) {
  Sample sample = samples[number % samples.size()];
  sample.seed += number - number % samples.size();
  sample.name = concat(number);
  return sample;
}

runtime::Tensors first_batch(GeneratorSession& session, const SampleList& samples) {
  std::vector<Sample> batch(session.plan().batch);
  std::vector<const Sample*> pointers(batch.size());
  for (int64_t i = 0; i < std::ssize(batch); ++i) pointers[i] = &(batch[i] = endless_sample(samples, i));
  return session.generator().inputs_for(pointers);
}

/// A trial ignores --shard, since it is as long as the benchmark asks.
template <typename SomeJob>
SomeJob unsharded(SomeJob job) {
  job.files.shard = {};
  return job;
}

double time_files(Job job, GeneratorSession& session, const SampleList& samples, int64_t pictures) {
  const jobs::TrialRun trial(job.files);
  ImageWriter writer(job, session, trial.observer(), {});
  trial.observer().started(pictures);
  const auto sample_at = [&](int64_t number, bool /*wait*/) {
    return number < pictures ? std::optional(endless_sample(samples, number)) : std::nullopt;
  };
  render_to_files(sample_at, session, writer);
  return trial.milliseconds_an_output();
}

jobs::BenchmarkReport benchmark_network(const Job& job, const jobs::BenchmarkOptions& options, bool with_latents,
                                        bool with_files) {
  constexpr int64_t kLongJob = std::numeric_limits<uint32_t>::max();
  const auto start = std::chrono::steady_clock::now();
  const weights::GeneratorModel model = hub::open_network(job.network);
  const SampleList samples(job.request, models::GeneratorInfo(model));
  GeneratorSession session(model, job.generator_options(), kLongJob, with_latents || samples.has_offsets());
  const runtime::Target& target = session.target();
  jobs::BenchmarkReport report = jobs::describe_run(target, job.runtime, session.plan().batch);
  report.load_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  report.network = session.info().origin;
  report.resolution = session.info().picture.height;
  report.width = session.info().picture.width;

  session.provenance();  // The hashing would take a core from the timed batches.
  if (!target.device.is_cpu()) runtime::gpu::reset_peak(target.device);  // The tuner's trials do not count.
  const runtime::Tensors inputs = first_batch(session, samples);
  const models::NoiseMode noise = session.noise_of(samples[0]);
  const int warm_ups = session.plan().graph ? 3 : 1;  // The second batch is the capture.
  jobs::time_network([&] { session.generator().runner(noise).run_in_place(inputs); }, warm_ups, options, report);
  if (with_files) {
    report.ms_per_image_end_to_end =
        time_files(unsharded(job), session, samples, int64_t{report.iterations} * report.batch);
  }
  report.peak_memory_mib = jobs::peak_memory_mib(target.device);
  if (options.layers) {
    const runtime::Tensors placed = runtime::moved_to(target.device, inputs);
    const auto steps = models::generator_steps(model, static_cast<double>(c10::elementSize(target.dtype)));
    report.layers = jobs::time_layers(target, report, steps, [&] { session.generator().forward(placed, noise); });
  }
  return report;
}

}  // namespace

jobs::BenchmarkReport benchmark_images(const ImagesJob& job, const jobs::BenchmarkOptions& options) {
  return benchmark_network(job, options, job.save_latents, /*with_files=*/true);
}

jobs::BenchmarkReport benchmark_mix(const MixJob& job, const jobs::BenchmarkOptions& options) {
  jobs::BenchmarkReport report = benchmark_network(job, options, /*with_latents=*/true, /*with_files=*/false);
  MixJob trial_job = unsharded(job);
  const jobs::TrialRun trial(trial_job.files);
  render_mix(trial_job, trial.observer());
  report.ms_per_image_end_to_end = trial.milliseconds_an_output();
  return report;
}

jobs::BenchmarkReport benchmark_video(const VideoJob& job, const jobs::BenchmarkOptions& options) {
  jobs::BenchmarkReport report = benchmark_network(job, options, /*with_latents=*/true, /*with_files=*/false);
  VideoJob trial_job = unsharded(job);
  const jobs::TrialRun trial(trial_job.files);
  trial_job.output = trial_job.files.folder / concat("video", job.output.extension().string());
  trial_job.most_frames = std::max<int64_t>(1, int64_t{report.iterations} * report.batch / job.grid.cells());
  const VideoResult result = render_video(trial_job, trial.observer());
  report.ms_per_image_end_to_end = trial.milliseconds_an_output() / static_cast<double>(job.grid.cells());
  if (result.pace) report.slower_part = result.pace->slower();
  return report;
}

}  // namespace gan::generate
