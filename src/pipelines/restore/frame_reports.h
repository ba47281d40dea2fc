#pragma once

#include <map>
#include <string>
#include <vector>

#include "jobs/output.h"

namespace gan::restore {

/// Passes the outputs of a video's frames on. What their warnings say of the video as a whole is given once, with the
/// last frame, which is held back until the video has been written.
class FrameReports {
 public:
  /// With `as_one_output`, every frame but the last is marked as a part. `observer` must outlive this object.
  FrameReports(const jobs::Observer& observer, bool as_one_output)
      : observer_(observer), as_one_output_(as_one_output) {}

  void add(jobs::Output frame);
  /// The video is whole.
  void finish();
  /// Passes on the frame that is held back, as one of those before the last.
  void flush() { pass_on(as_one_output_); }

  int64_t frames() const { return frames_; }

 private:
  struct Seen {
    jobs::Output::Json first;
    int64_t frames = 0;
  };

  void pass_on(bool as_part);

  const jobs::Observer& observer_;
  bool as_one_output_;
  std::vector<jobs::Output> held_;  ///< of one frame, for each fidelity
  int64_t frames_ = 0;
  std::map<std::string, Seen> warnings_;  ///< by their kind
};

}  // namespace gan::restore
