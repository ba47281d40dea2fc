// When a loop is at which keyframe.
#pragma once

#include <cstdint>

#include "pipelines/generate/video.h"

namespace gan::generate {

class Timeline {
 public:
  /// Throws a UsageError if the job's length has no room for its keyframes and holds.
  Timeline(const VideoJob& job, int64_t keyframes);

  struct Moment {
    int64_t keyframe;
    double fraction;  ///< of the way to the next one
    bool is_held;     ///< it is the same as the frame before
  };

  int64_t frames() const { return frames_; }
  Moment at(int64_t frame) const;

  /// Adds the settings that it follows from.
  void record(jobs::Provenance& record) const;

 private:
  /// Every keyframe falls on a frame, so where the frames cannot be shared out evenly some stretches have one more.
  int64_t start_of(int64_t keyframe) const { return (keyframe * frames_ + keyframes_ - 1) / keyframes_; }

  const VideoJob& job_;
  int64_t keyframes_, frames_, held_;
};

}  // namespace gan::generate
