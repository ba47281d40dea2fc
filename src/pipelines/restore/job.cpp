#include "pipelines/restore/job.h"

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>
#include <system_error>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "media/read_picture.h"
#include "pipelines/restore/outputs.h"
#include "pipelines/restore/restorer.h"
#include "pipelines/restore/video.h"
#include "base/worker_pool.h"

namespace gan::pipelines::restore {
namespace {

/// Returns what went wrong in `work`, if anything did.
std::string failure_of(const Input& input, const std::function<void()>& work) {
  try {
    work();
    return "";
  } catch (const UserError& error) {
    return error.what();
  } catch (const std::bad_alloc&) {
    return concat(input.file.string(), ": out of memory. Close other programs, or use fewer --threads.");
  }
}

/// Threads read a few pictures ahead of the networks, and others write behind them.
void restore_pictures(const Job& job, const std::vector<Input>& inputs, const Outputs& outputs,
                      const Observer& observer, const NetworkLoader& load) {
  Restorer restorer(job.settings, load(job));
  prepare_folder(output_folder(job));
  std::ranges::for_each(result_folders(job), remove_abandoned_files);
  observer.started(inputs.size());

  const auto write = [&](const Input& input, const Outcome& outcome) {
    const std::string error =
        outcome.error.empty() ? failure_of(input, [&] { outputs.write(input.name, outcome); }) : outcome.error;
    observer.finished(
        {.input = input.file, .output = outputs.result(input.name), .faces = outcome.faces, .error = error});
  };
  const int threads = restorer.spare_threads();
  WorkerPool writers(threads, /*capacity=*/1);
  std::deque<std::future<media::Picture>> reading;
  auto unread = inputs.begin();
  for (const Input& input : inputs) {
    if (interrupted()) break;
    for (; unread != inputs.end() && std::ssize(reading) <= threads; ++unread) {
      reading.push_back(std::async(media::read_picture, unread->file));
    }
    media::Picture picture;
    Outcome failed;
    failed.error = failure_of(input, [&] {
      outputs.protect_inputs(outputs.result(input.name));
      picture = reading.front().get();
      outputs.check_size(input.name, picture);
    });
    reading.pop_front();
    if (!failed.error.empty()) {
      write(input, failed);
      continue;
    }
    restorer.add(std::move(picture), input.file, [&](Outcome outcome) {
      writers.post([&write, &input, outcome = std::move(outcome)] { write(input, outcome); });
    });
  }
  restorer.finish();
  writers.finish();
}

/// The shard's inputs that are still to be done. The observer is told of those that --resume skips.
std::vector<Input> left_to_do(const Job& job, const std::vector<Input>& all, const Outputs& outputs,
                              const Observer& observer) {
  const bool video = is_video(job);
  std::vector<Input> inputs;
  for (size_t index = job.shard.index; index < all.size(); index += job.shard.count) {
    const Input& input = all[index];
    const std::filesystem::path output = video ? outputs.video(input.name) : outputs.result(input.name);
    std::error_code ignored;
    if (job.resume && !job.settings.detect_only && std::filesystem::is_regular_file(output, ignored) &&
        failure_of(input, [&] { outputs.protect_inputs(output); }).empty()) {
      observer.finished({.input = input.file, .output = output, .skipped = true});
    } else {
      inputs.push_back(input);
    }
  }
  return inputs;
}

}  // namespace

int64_t run(const Job& job, const Observer& observer, const NetworkLoader& load) {
  std::mutex mutex;
  int64_t failures = 0;
  const Observer counting{.started = observer.started ? observer.started : [](std::optional<int64_t>) {},
                          .finished =
                              [&](const Result& result) {
                                const std::scoped_lock lock(mutex);
                                if (!result.error.empty()) ++failures;
                                if (observer.finished) observer.finished(result);
                              }};
  const std::vector<Input> all = list_inputs(job);
  const Outputs outputs(job, all);
  const std::vector<Input> inputs = left_to_do(job, all, outputs, counting);
  if (inputs.empty()) return 0;
  if (is_video(job)) {
    restore_video(job, inputs.front(), outputs, counting, load);
  } else {
    restore_pictures(job, inputs, outputs, counting, load);
  }
  return failures;
}

}  // namespace gan::pipelines::restore
