#include "pipelines/faces/benchmark.h"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "base/system.h"
#include "base/temporary_folder.h"
#include "pipelines/faces/networks.h"
#include "runtime/gpu.h"

namespace gan::pipelines::faces {
namespace {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void time_network(const Networks& networks, std::optional<int> iterations, BenchmarkReport& report) {
  constexpr double kSecondsToFill = 3;
  const at::Tensor crops =
      at::empty({networks.batch, kFaceSize.height, kFaceSize.width, 3}, at::kByte).random_().to(networks.target.device);
  const auto one_batch = [&] { return seconds_of([&] { require_finite(networks.restore(crops), "network"); }); };
  one_batch();
  std::vector times{one_batch()};
  report.iterations = iterations.value_or(static_cast<int>(std::clamp(kSecondsToFill / times.front(), 3.0, 1000.0)));
  while (std::ssize(times) < report.iterations) times.push_back(one_batch());
  std::ranges::sort(times);
  report.ms_per_image = 1000 * times[times.size() / 2] / networks.batch;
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
  const double seconds = seconds_of([&] { run(job, {{}, count}, [&](const Job&) { return networks; }); });
  if (results == 0) error = "--shard leaves no input to time. Leave it out.";
  if (!error.empty()) throw UserError(error);
  report.ms_per_image_end_to_end = 1000 * seconds / results;
}

}  // namespace

BenchmarkReport benchmark(const Job& job, std::optional<int> iterations, const NetworkLoader& load) {
  BenchmarkReport report;
  std::shared_ptr<const Networks> networks;
  report.load_seconds = seconds_of([&] { networks = load(job); });
  const runtime::Target& target = networks->target;
  report.network = "CodeFormer";
  report.resolution = kFaceSize.width;
  report.device = target.device.str();
  report.device_name = target.device_name;
  report.precision = target.precision();
  report.ops = job.runtime.reference_ops ? "reference" : "fused";
  report.batch = networks->batch;
  report.threads = target.threads;
  time_network(*networks, iterations, report);
  time_job(job, networks, report);
  const int64_t bytes =
      target.device.is_cpu() ? peak_resident_bytes() : runtime::gpu::peak_reserved_bytes(target.device);
  report.peak_memory_mib = static_cast<double>(bytes) / (1 << 20);
  return report;
}

}  // namespace gan::pipelines::faces
