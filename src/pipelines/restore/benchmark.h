#pragma once

#include "jobs/benchmark.h"
#include "pipelines/restore/job.h"

namespace gan::restore {

/// Times CodeFormer alone for each face, or the upscaler for a picture of that size, and then the whole job for each
/// input or frame. It keeps no files.
jobs::BenchmarkReport benchmark(const Job& job, const jobs::BenchmarkOptions& options);

}  // namespace gan::restore
