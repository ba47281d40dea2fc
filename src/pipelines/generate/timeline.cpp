#include "pipelines/generate/timeline.h"

#include <cmath>
#include <numbers>

#include "base/error.h"
#include "base/text.h"

namespace gan::generate {

Timeline::Timeline(const VideoJob& job, int64_t keyframes)
    : job_(job),
      keyframes_(keyframes),
      frames_(job.duration ? std::llround(*job.duration * job.fps) : keyframes * job.frames_between),
      held_(std::llround(job.hold * job.fps)) {
  if (frames_ < keyframes) {
    throw UsageError(concat(decimal(job.duration.value_or(0)), " seconds are ", counted(frames_, "frame"),
                            ", too few for ", counted(keyframes, "keyframe"), ". Pass a longer --duration."));
  }
  if (const int64_t shortest = frames_ / keyframes; held_ >= shortest) {
    throw UsageError(concat("--hold ", decimal(job.hold), " leaves no time to move, since each keyframe has ",
                            fixed(static_cast<double>(shortest) / job.fps, 2),
                            " seconds. Pass a shorter one, or a longer --duration."));
  }
}

Timeline::Moment Timeline::at(int64_t frame) const {
  const int64_t keyframe = frame * keyframes_ / frames_;
  const int64_t since = frame - start_of(keyframe), moving = start_of(keyframe + 1) - start_of(keyframe) - held_;
  const double time = static_cast<double>(std::max<int64_t>(since - held_, 0)) / static_cast<double>(moving);
  return {keyframe, job_.eases ? (1 - std::cos(std::numbers::pi * time)) / 2 : time, since > 0 && since <= held_};
}

void Timeline::record(jobs::Provenance& record) const {
  if (job_.duration) {
    record["duration"] = *job_.duration;
  } else {
    record["w_frames"] = job_.frames_between;
  }
  if (job_.hold > 0) record["hold"] = job_.hold;
  if (job_.eases) record["easing"] = "in-out";
  if (job_.duration || job_.hold > 0) record["fps"] = job_.fps;
}

}  // namespace gan::generate
