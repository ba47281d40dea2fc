#include "pipelines/restore/job.h"

#include <algorithm>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "jobs/writer.h"
#include "pipelines/restore/frame_reports.h"
#include "pipelines/restore/photos.h"
#include "pipelines/restore/video.h"

namespace gan::restore {
namespace {

/// Reports the outputs of an input that needs no work, and returns how many failed.
int64_t report_as_they_are(const InputResults& results, const jobs::Observer& observer) {
  for (const jobs::Output& output : results.outputs) observer.finished(output);
  return std::ranges::count_if(results.outputs, [](const jobs::Output& output) { return !output.error.empty(); });
}

/// Restores a video that is the whole job, whose outputs are then its frames. What goes wrong ends the job.
void restore_only_video(const Job& job, const InputResults& video, ResultFiles& files, const jobs::Observer& observer,
                        const NetworkLoader& load) {
  if (const std::string& error = video.outputs.front().error; !error.empty()) throw UserError(error);
  if (!video.is_pending()) {
    report_as_they_are(video, observer);
    return;
  }
  FrameReports reports(observer, /*as_one_output=*/false);
  const auto start = [&](std::optional<int64_t> frames) {
    observer.started(frames ? std::optional(*frames * std::ssize(video.outputs)) : std::nullopt);
  };
  try {
    restore_video(job, video, files, {start, std::bind_front(&FrameReports::add, &reports)}, load);
  } catch (const UserError&) {
    reports.flush();
    throw;
  }
  reports.finish();
}

/// Restores a video among other inputs, and returns 1 if it failed.
int64_t restore_video_among_others(const Job& job, const InputResults& video, ResultFiles& files,
                                   const jobs::Observer& observer, const std::shared_ptr<const Networks>& networks) {
  if (!video.is_pending()) return report_as_they_are(video, observer);
  FrameReports reports(observer, /*as_one_output=*/true);
  std::optional<int64_t> frames;
  const auto add = [&](const jobs::Output& frame) {
    reports.add(frame);
    const int64_t done = reports.frames();
    const double share = frames ? 1.0 * done / (std::max(done, *frames) + 1) : 0;
    observer.progressed(video.outputs_before + share * video.outputs.size(),
                        concat("frame ", done, frames ? concat("/", *frames) : ""));
  };
  jobs::Output outcome{.path = video.outputs.front().path};
  jobs::attempt(outcome, [&] {
    restore_video(job, video, files, {[&](std::optional<int64_t> count) { frames = count; }, add},
                  [&](const Job&) { return networks; });
  });
  if (outcome.error.empty()) {
    reports.finish();
    return 0;
  }
  reports.flush();
  observer.finished(failure_of(video.input, outcome.error));
  return 1;
}

}  // namespace

int64_t run(const Job& job, const jobs::Observer& observer, const NetworkLoader& load) {
  const std::vector<Input> inputs = list_inputs(job);
  if (job.files.shard.share_of(std::ssize(inputs)) == 0) return 0;
  ResultFiles files(job, inputs);
  std::vector<InputResults> work;
  int64_t outputs = 0;
  for (size_t index = job.files.shard.index; index < inputs.size(); index += job.files.shard.count) {
    work.push_back({inputs[index], files.outputs_for(inputs[index]), outputs});
    outputs += std::ssize(work.back().outputs);
  }
  if (is_one_video(job)) {
    restore_only_video(job, work.front(), files, observer, load);
    return 0;
  }
  int64_t failures = 0;
  if (std::ranges::none_of(work, &InputResults::is_pending)) {
    for (const InputResults& results : work) failures += report_as_they_are(results, observer);
    return failures;
  }

  const JobProvenance& provenance = files.provenance();
  const std::shared_ptr<const Networks> networks = load(job);
  provenance.confirm();
  files.prepare_folders();
  observer.started(outputs);
  for (auto next = work.begin(); next != work.end() && !interrupted();) {
    const auto video = std::find_if(next, work.end(), [](const InputResults& it) { return is_video(it.input.file); });
    if (video == next) {
      failures += restore_video_among_others(job, *next++, files, observer, networks);
    } else {
      failures += restore_photos(job, {next, video}, files, observer, networks);
      next = video;
    }
  }
  return failures;
}

}  // namespace gan::restore
