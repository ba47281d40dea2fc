#include <numeric>

#include "hub/network.h"
#include "jobs/measuring.h"
#include "pipelines/metrics/measurer.h"
#include "pipelines/metrics/training_run.h"
#include "runtime/gpu.h"

namespace gan::metrics {

jobs::BenchmarkReport benchmark(const Job& given, const jobs::BenchmarkOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  Job job = given;
  job.metrics = {kMetrics.front()};
  const jobs::Observer silent;
  const Measurer measurer(job, nullptr, silent);
  const runtime::Target& target = measurer.networks().target;
  generate::GeneratorSession session(hub::open_network(list_snapshots(job.networks).front()), job.runtime,
                                     kUsualSamples, /*with_latents=*/false, target);
  const std::vector<Label> no_labels;
  const Samples samples(session.info(), UINT32_MAX, 0, no_labels);
  FeatureCollector collector(measurer.networks(), {.moments = true}, samples.size());

  // What is timed is a whole batch of the feature network, with the generator's batches that fill it.
  jobs::BenchmarkReport report =
      jobs::describe_run(target, job.runtime, std::lcm(collector.batch(), session.plan().batch));
  report.timed = "A sample for FID";
  report.load_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  report.network = session.info().origin;
  report.resolution = session.info().picture.height;
  report.width = session.info().picture.width;
  session.provenance();  // The hashing would take a core from the timed batches.
  if (!target.device.is_cpu()) runtime::gpu::reset_peak(target.device);

  int64_t done = 0;
  const auto run_batch = [&] {
    for (const int64_t end = done + report.batch; done < end;) {
      const at::Tensor pictures = session.draw_on_device(samples.from(done, session.plan().batch));
      collector.add(pictures);
      done += pictures.size(0);
    }
  };
  // The features of one batch are computed while the host begins the next, which waits for them.
  jobs::time_network(run_batch, target.device.is_cpu() ? 1 : 3, options, report);
  report.batch = session.plan().batch;
  report.peak_memory_mib = jobs::peak_memory_mib(target.device);
  return report;
}

}  // namespace gan::metrics
