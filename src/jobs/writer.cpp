#include "jobs/writer.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace gan::jobs {

void attempt(Output& output, const std::function<void()>& work) {
  try {
    work();
  } catch (const UserError& error) {
    output.error = error.what();
  } catch (const std::bad_alloc&) {
    output.error = concat(output.path.string(), ": out of memory. ", kFreeMemory, ", or pass fewer --threads.");
  }
}

Writer::Writer(const Observer& observer, int threads, int capacity, bool keep_going)
    : observer_(observer), keep_going_(keep_going), savers_(threads, capacity), appender_(1, std::max(capacity, 2)) {}

void Writer::add(Output output, Work save, Work append) {
  const int64_t place = added_++;
  if (!output.is_pending()) {
    report(place, std::move(output));
    return;
  }
  WorkerPool& pool = append ? appender_ : savers_;
  pool.post([this, place, output = std::move(output), save = std::move(save), append = std::move(append)]() mutable {
    make(place, std::move(output), save, append);
  });
}

void Writer::make(int64_t place, Output output, const Work& save, const Work& append) {
  constexpr int kFailedWritesToStop = 16;  // So many in a row mean that the folder takes no more.
  if (save) attempt(output, [&] { save(output); });
  const std::string error = output.error;
  if (append && error.empty()) append(output);
  report(place, std::move(output));
  if (error.empty() || keep_going_) {
    failed_in_a_row_ = 0;
  } else if (++failed_in_a_row_ >= kFailedWritesToStop) {
    throw UserError(concat("stopped after ", kFailedWritesToStop, " files in a row could not be written. ", error,
                           " Then add --resume to go on."));
  }
}

void Writer::report(int64_t place, Output output) {
  const std::scoped_lock lock(mutex_);
  if (!output.error.empty()) ++failures_;
  early_.emplace(place, std::move(output));
  while (const auto due = early_.extract(reported_)) {
    ++reported_;
    observer_.finished(due.mapped());
  }
}

int64_t Writer::finish() {
  savers_.finish();
  appender_.finish();
  return failures_;
}

}  // namespace gan::jobs
