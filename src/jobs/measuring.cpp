#include "jobs/measuring.h"

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/system.h"
#include "runtime/gpu.h"

namespace gan::jobs {

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

BenchmarkReport describe_run(const runtime::Target& target, const runtime::Options& options, int batch) {
  BenchmarkReport report;
  report.device = target.device.str();
  report.device_name = target.device_name;
  report.precision = target.precision();
  report.ops = options.reference_ops ? "reference" : "fused";
  report.threads = target.threads;
  report.batch = batch;
  return report;
}

void time_network(const std::function<void()>& run_batch, int warm_ups, const BenchmarkOptions& options,
                  BenchmarkReport& report) {
  // The measurement goes on for about this long, so that a card's clock settles where its power limit puts it.
  constexpr double kMillisecondsToMeasure = 1500;
  constexpr int kFewest = 3;
  double warm = 0;
  for (int i = 0; i < warm_ups; ++i) warm = milliseconds_of(run_batch);
  report.iterations = options.iterations.value_or(std::max(kFewest, static_cast<int>(kMillisecondsToMeasure / warm)));
  std::vector<double> times(report.iterations);
  std::ranges::generate(times, [&] { return milliseconds_of(run_batch); });
  report.ms_per_image = median(times) / report.batch;
}

double peak_memory_mib(c10::Device device) {
  const int64_t bytes = device.is_cpu() ? peak_resident_bytes() : runtime::gpu::peak_reserved_bytes(device);
  return static_cast<double>(bytes) / (1 << 20);
}

TrialRun::TrialRun(OutputOptions& files) {
  catch_interrupts();
  files.folder = folder_.path();
  files.resume = false;
  observer_.started = [this](std::optional<int64_t>) { start_ = std::chrono::steady_clock::now(); };
  observer_.finished = [this](const Output& output) {
    if (!output.error.empty()) throw UserError(output.error);
    ++outputs_;
  };
}

double TrialRun::milliseconds_an_output() const {
  check_not_interrupted();
  if (outputs_ == 0) throw UserError("--shard leaves no input to time. Leave it out.");
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start_;
  return elapsed.count() / static_cast<double>(outputs_);
}

}  // namespace gan::jobs
