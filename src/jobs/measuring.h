// What the benchmarks of all jobs share.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "base/temporary_folder.h"
#include "jobs/benchmark.h"
#include "jobs/output.h"
#include "runtime/target.h"

namespace gan::jobs {

double milliseconds_of(const std::function<void()>& work);

double median(std::vector<double> values);

/// Starts a report with the device, the precision, the ops, the threads and the batch size.
BenchmarkReport describe_run(const runtime::Target& target, const runtime::Options& options, int batch);

/// Times the network alone, after `warm_ups` batches that do not count. `run_batch` must wait for the device.
void time_network(const std::function<void()>& run_batch, int warm_ups, const BenchmarkOptions& options,
                  BenchmarkReport& report);

/// The most memory used so far: what libtorch has reserved on a GPU, and resident memory on the CPU.
double peak_memory_mib(c10::Device device);

/// Times a job from end to end, with its files in a folder that is removed with this object.
class TrialRun {
 public:
  /// Redirects the job's files. From now on an interrupt lets the job end, so that the folder can be removed.
  explicit TrialRun(OutputOptions& files);

  /// The observer to run the job with. It starts the clock once the models are loaded, and throws any failure.
  const Observer& observer() const { return observer_; }

  /// The time since then for each output. Throws a UserError if there was none, or after an interrupt.
  double milliseconds_an_output() const;

 private:
  TemporaryFolder folder_;
  Observer observer_;
  std::chrono::steady_clock::time_point start_;
  int64_t outputs_ = 0;
};

}  // namespace gan::jobs
