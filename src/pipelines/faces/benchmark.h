#pragma once

#include "pipelines/benchmark.h"
#include "pipelines/faces/job.h"

namespace gan::pipelines::faces {

/// Times CodeFormer alone for each face, and then the whole job for each input or frame. It keeps no files.
BenchmarkReport benchmark(const Job& job, const BenchmarkOptions& options);

}  // namespace gan::pipelines::faces
