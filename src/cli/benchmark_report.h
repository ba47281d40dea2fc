#pragma once

#include <functional>

#include "cli/common_flags.h"
#include "jobs/benchmark.h"

namespace gan::cli {

/// Times the operators or, with `time_job`, the command's work, as `timing` asks. Prints the figures on standard
/// output, as tables or as one JSON object, and gives the exit status.
int run_benchmark(const Timing& timing, const runtime::Options& options, const Reporting& reporting,
                  const std::function<jobs::BenchmarkReport()>& time_job);

}  // namespace gan::cli
