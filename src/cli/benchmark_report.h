#pragma once

#include "cli/common_flags.h"
#include "pipelines/benchmark.h"
#include "pipelines/ops_benchmark.h"

namespace gan::cli {

/// Prints a benchmark's figures on standard output, as tables or as one JSON object.
void print_benchmark(const pipelines::BenchmarkReport& report, const Reporting& reporting);
void print_benchmark(const pipelines::OpsReport& report, const Reporting& reporting);

}  // namespace gan::cli
