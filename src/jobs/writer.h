#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "base/worker_pool.h"
#include "jobs/output.h"

namespace gan::jobs {

/// Encodes and writes a job's outputs on worker threads while the networks go on, and reports them in the order in
/// which they were added. One thread gives it its work.
class Writer {
 public:
  using Work = std::function<void(const Output&)>;

  /// At most `capacity` outputs wait for a thread. With `keep_going`, no number of failed writes stops the job.
  /// `observer` must outlive this object.
  Writer(const Observer& observer, int threads, int capacity, bool keep_going = false);

  /// Makes a pending output, and only reports any other. `save` writes the output's own files, and what it throws
  /// fails that output alone. `append` then adds it to a file that the outputs share: it runs in order, and what it
  /// throws ends the job.
  ///
  /// Waits while the workers are behind. Throws a UserError once files plainly cannot be written, as on a full disk.
  void add(Output output, Work save = {}, Work append = {});

  /// Waits for the workers, and returns the number of outputs that failed.
  int64_t finish();

 private:
  void make(int64_t place, Output output, const Work& save, const Work& append);
  void report(int64_t place, Output output);

  const Observer& observer_;
  bool keep_going_;
  int64_t added_ = 0;
  std::atomic<int> failed_in_a_row_ = 0;

  std::mutex mutex_;
  std::map<int64_t, Output> early_;  ///< the outputs that were done before their turn
  int64_t reported_ = 0, failures_ = 0;

  WorkerPool savers_, appender_;  // last, so that their tasks end before the other members do
};

/// Runs `work`. If it throws a UserError or runs out of memory, that becomes the output's error.
void attempt(Output& output, const std::function<void()>& work);

}  // namespace gan::jobs
