#include "pipelines/restore/benchmark.h"

#include <ATen/ops/empty.h>

#include <algorithm>

#include "base/error.h"
#include "base/temporary_folder.h"
#include "models/faces/codeformer.h"
#include "ops/reference.h"
#include "pipelines/restore/networks.h"
#include "pipelines/restore/weights_folder.h"
#include "jobs/layer_times.h"
#include "jobs/measuring.h"
#include "weights_convert/convert.h"

namespace gan::pipelines::restore {
namespace {

void time_network(const Networks& networks, std::optional<int> iterations, BenchmarkReport& report) {
  constexpr double kMillisecondsToFill = 3000;
  const at::Tensor crops =
      at::empty({networks.batch, kFaceSize.height, kFaceSize.width, 3}, at::kByte).random_().to(networks.target.device);
  const auto one_batch = [&] { return milliseconds_of([&] { require_finite(networks.restore(crops), "network"); }); };
  for (int i = 0; i <= (networks.target.device.is_cpu() ? 0 : kBatchesBeforeAGraph); ++i) one_batch();
  std::vector times{one_batch()};
  report.iterations =
      iterations.value_or(static_cast<int>(std::clamp(kMillisecondsToFill / times.front(), 3.0, 1000.0)));
  while (std::ssize(times) < report.iterations) times.push_back(one_batch());
  report.ms_per_image = median(times) / networks.batch;
}

void time_job(Job job, const std::shared_ptr<const Networks>& networks, BenchmarkReport& report) {
  const TemporaryFolder folder;
  job.output = folder.path();
  int64_t results = 0;
  std::string error;
  const auto count = [&](const Result& result) {
    ++results;
    if (error.empty()) error = result.error;
  };
  const double milliseconds = milliseconds_of([&] { run(job, {{}, count}, [&](const Job&) { return networks; }); });
  if (results == 0) error = "--shard leaves no input to time. Leave it out.";
  if (!error.empty()) throw UserError(error);
  report.ms_per_image_end_to_end = milliseconds / results;
}

LayerReport time_blocks(Job job, const Networks& networks, int iterations) {
  const at::TensorOptions maps = at::TensorOptions(networks.target.device).dtype(networks.target.dtype);
  job.settings.aligned = true;  // which needs CodeFormer alone
  const WeightsFile file = find_weights(job).front();
  const models::CodeFormer network(convert::open_face_model(file.path, file.network), maps);
  const at::Tensor faces =
      at::empty({networks.batch, 3, kFaceSize.height, kFaceSize.width}, maps, at::MemoryFormat::ChannelsLast)
          .uniform_(-1, 1);
  const ops::ReferenceScope scope(job.runtime.reference_ops);
  return time_layers(networks.target, networks.batch, iterations, [&](const models::StepObserver& observer) {
    network.forward(faces, job.settings.fidelity_of_task(), observer);
  });
}

}  // namespace

BenchmarkReport benchmark(const Job& job, const BenchmarkOptions& options) {
  BenchmarkReport report;
  std::shared_ptr<const Networks> networks;
  report.load_seconds = milliseconds_of([&] { networks = load_networks(job); }) / 1000;
  report.network = "CodeFormer";
  report.resolution = kFaceSize.height;
  report.width = kFaceSize.width;
  describe_run(networks->target, job.runtime, report);
  report.batch = networks->batch;
  time_network(*networks, options.iterations, report);
  time_job(job, networks, report);
  report.peak_memory_mib = peak_memory_mib(networks->target.device);
  if (options.layers) report.layers = time_blocks(job, *networks, report.iterations);
  return report;
}

}  // namespace gan::pipelines::restore
