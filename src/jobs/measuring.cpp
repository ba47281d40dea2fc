#include "jobs/measuring.h"

#include <algorithm>
#include <chrono>

#include "base/system.h"
#include "runtime/gpu.h"

namespace gan::pipelines {

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void describe_run(const runtime::Target& target, const runtime::Options& options, BenchmarkReport& report) {
  report.device = target.device.str();
  report.device_name = target.device_name;
  report.precision = target.precision();
  report.ops = options.reference_ops ? "reference" : "fused";
  report.threads = target.threads;
}

double peak_memory_mib(c10::Device device) {
  const int64_t bytes = device.is_cpu() ? peak_resident_bytes() : runtime::gpu::peak_reserved_bytes(device);
  return static_cast<double>(bytes) / (1 << 20);
}

}  // namespace gan::pipelines
