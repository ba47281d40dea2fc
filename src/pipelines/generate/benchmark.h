// Times the rendering jobs without keeping their files.
#pragma once

#include "jobs/benchmark.h"
#include "pipelines/generate/images.h"
#include "pipelines/generate/mix.h"
#include "pipelines/generate/video.h"

namespace gan::pipelines {

/// The steady state of a long job with these settings.
BenchmarkReport benchmark_images(const ImagesJob& job, const BenchmarkOptions& options);

/// The same for the network. From end to end, these time the job itself, and each cell counts as a picture.
BenchmarkReport benchmark_mix(const MixJob& job, const BenchmarkOptions& options);
BenchmarkReport benchmark_video(const VideoJob& job, const BenchmarkOptions& options);

}  // namespace gan::pipelines
