#include "pipelines/restore/benchmark.h"

#include <ATen/ops/empty.h>

#include "jobs/layer_times.h"
#include "jobs/measuring.h"
#include "models/faces/codeformer.h"
#include "ops/reference.h"
#include "pipelines/restore/networks.h"
#include "pipelines/restore/weights_folder.h"
#include "weights_convert/convert.h"

namespace gan::restore {
namespace {

void time_codeformer(const Networks& networks, const jobs::BenchmarkOptions& options, jobs::BenchmarkReport& report) {
  const at::Tensor crops =
      at::empty({networks.batch, kFaceSize.height, kFaceSize.width, 3}, at::kByte).random_().to(networks.target.device);
  const int warm_ups = networks.target.device.is_cpu() ? 1 : kBatchesBeforeAGraph + 2;
  jobs::time_network([&] { require_finite(networks.restore(crops), "network"); }, warm_ups, options, report);
}

void time_upscaler(const Networks& networks, const jobs::BenchmarkOptions& options, jobs::BenchmarkReport& report) {
  const at::Tensor picture =
      at::empty({report.resolution, report.width, 3}, at::kByte).random_().to(networks.target.device);
  report.batch = 1;
  // Reading one pixel waits for the device.
  const auto enlarge = [&] { upscale::enlarge(networks.upscaler, picture, /*tile=*/0)[0][0].cpu(); };
  jobs::time_network(enlarge, networks.target.device.is_cpu() ? 1 : 3, options, report);
}

double time_job(Job job, const std::shared_ptr<const Networks>& networks) {
  const jobs::TrialRun trial(job.files);
  run(job, trial.observer(), [&](const Job&) { return networks; });
  return trial.milliseconds_an_output();
}

jobs::LayerReport time_blocks(Job job, const Networks& networks, const jobs::BenchmarkReport& report) {
  const at::TensorOptions maps = at::TensorOptions(networks.target.device).dtype(networks.target.dtype);
  job.settings.aligned = true;  // An aligned face needs CodeFormer alone.
  const WeightsFile file = find_weights(job).faces.front();
  const weights::FixedModel model = convert::open_fixed_model(file.path, file.network);
  const models::CodeFormer network(model, maps);
  const at::Tensor faces =
      at::empty({networks.batch, 3, kFaceSize.height, kFaceSize.width}, maps, at::MemoryFormat::ChannelsLast)
          .uniform_(-1, 1);
  const double fidelity = job.settings.fidelities_of_task().front();
  const auto steps = models::codeformer_steps(model, static_cast<double>(faces.element_size()), fidelity > 0);
  const ops::ReferenceScope scope(job.runtime.reference_ops);
  return jobs::time_layers(networks.target, report, steps, [&] { network.forward(faces, fidelity); });
}

}  // namespace

jobs::BenchmarkReport benchmark(const Job& job, const jobs::BenchmarkOptions& options) {
  std::shared_ptr<const Networks> networks;
  const double load_milliseconds = jobs::milliseconds_of([&] { networks = load_networks(job); });
  jobs::BenchmarkReport report = jobs::describe_run(networks->target, job.runtime, networks->batch);
  report.load_seconds = load_milliseconds / 1000;
  const bool upscales = job.settings.task == Task::kUpscale;
  report.network = upscales ? job.settings.upscaler.name : "CodeFormer";
  report.resolution = kFaceSize.height;
  report.width = kFaceSize.width;
  (upscales ? time_upscaler : time_codeformer)(*networks, options, report);
  report.ms_per_image_end_to_end = time_job(job, networks);
  report.peak_memory_mib = jobs::peak_memory_mib(networks->target.device);
  if (options.layers) report.layers = time_blocks(job, *networks, report);
  return report;
}

}  // namespace gan::restore
