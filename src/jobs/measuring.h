// What the benchmarks of rendering and of restoring share.
#pragma once

#include <functional>
#include <vector>

#include "jobs/benchmark.h"
#include "runtime/target.h"

namespace gan::pipelines {

double milliseconds_of(const std::function<void()>& work);

double median(std::vector<double> values);

/// Fills in the device, the precision, the ops and the threads.
void describe_run(const runtime::Target& target, const runtime::Options& options, BenchmarkReport& report);

/// As BenchmarkReport has it.
double peak_memory_mib(c10::Device device);

}  // namespace gan::pipelines
