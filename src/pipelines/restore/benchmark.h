#pragma once

#include "jobs/benchmark.h"
#include "pipelines/restore/job.h"

namespace gan::pipelines::restore {

/// Times CodeFormer alone for each face, and then the whole job for each input or frame. It keeps no files.
BenchmarkReport benchmark(const Job& job, const BenchmarkOptions& options);

}  // namespace gan::pipelines::restore
