// Times the rendering jobs without keeping their files.
#pragma once

#include "jobs/benchmark.h"
#include "pipelines/generate/images.h"
#include "pipelines/generate/mix.h"
#include "pipelines/generate/video.h"

namespace gan::generate {

/// Times the steady state of a long job with these settings.
jobs::BenchmarkReport benchmark_images(const ImagesJob& job, const jobs::BenchmarkOptions& options);

/// These time the network as benchmark_images does. From end to end they time the job itself, and each cell counts as a
/// picture.
jobs::BenchmarkReport benchmark_mix(const MixJob& job, const jobs::BenchmarkOptions& options);
jobs::BenchmarkReport benchmark_video(const VideoJob& job, const jobs::BenchmarkOptions& options);

}  // namespace gan::generate
