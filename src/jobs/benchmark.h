// What `--benchmark` is asked, and what it finds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gan::jobs {

struct BenchmarkOptions {
  std::optional<int> iterations;  ///< timed batches; by default as many as fit in a few seconds
  bool layers = false;
};

/// One step of the network, for one picture.
struct StepTime {
  std::string layer;  ///< such as "L3_52_512"
  std::string step;   ///< such as "conv" or "filter"
  double ms = 0;
  double gflop = 0, megabytes = 0;  ///< the least that it must compute and move, with no padding
  double floor_ms = 0;              ///< the longer of those two at the device's measured rates
};

struct LayerReport {
  double copy_gb_per_s = 0, gemm_tflop_per_s = 0;  ///< the rates behind the floors
  std::vector<StepTime> steps;
};

struct BenchmarkReport {
  std::string network, device, device_name, precision, ops;
  int64_t resolution = 0, width = 0;  ///< `resolution` is the height
  int batch = 0, threads = 0, iterations = 0;
  std::string timed = "Network alone";  ///< what the tables call `ms_per_image`
  double ms_per_image = 0;              ///< the network alone: the median after warm-up
  double ms_per_image_end_to_end = 0;   ///< with its files written; 0 for a job that writes none for each picture
  double peak_memory_mib = 0;           ///< what libtorch reserved on a GPU; resident memory on the CPU
  double load_seconds = 0;
  std::optional<LayerReport> layers;
  std::string slower_part;  ///< of a video file: "network" or "ffmpeg"
};

}  // namespace gan::jobs
