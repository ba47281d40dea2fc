#include "pipelines/restore/frame_reports.h"

#include <utility>

#include "base/text.h"
#include "pipelines/restore/restored_image.h"

namespace gan::restore {

void FrameReports::add(jobs::Output frame) {
  if (!held_.empty() && held_.front().key["frame"] != frame.key["frame"]) flush();
  if (held_.empty()) {
    ++frames_;
    for (const auto& warning : frame.details.value("warnings", jobs::Output::Json::array())) {
      if (Seen& seen = warnings_[warning.value("kind", "")]; seen.frames++ == 0) seen.first = warning;
    }
  }
  frame.details.erase("warnings");
  held_.push_back(std::move(frame));
}

void FrameReports::finish() {
  constexpr int64_t kRare = 10;
  const auto frames_with = [&](const char* kind) { return warnings_.contains(kind) ? warnings_[kind].frames : 0; };
  // Most videos have frames without a face, so it is news only if all are.
  const bool always_lacking = frames_with(kNoFaces) + frames_with(kMissingFace) == frames_;
  for (auto& [kind, seen] : warnings_) {
    const bool is_lack = kind == kNoFaces || kind == kMissingFace;
    if (kind != kPartlyRead) {  // That one is about the whole file.
      if (is_lack ? !always_lacking : seen.frames * kRare < frames_) continue;
      seen.first["message"] =
          concat("in ", seen.frames, " of ", counted(frames_, "frame"), ", ", seen.first.value("message", ""));
    }
    for (jobs::Output& frame : held_) frame.details["warnings"].push_back(seen.first);
  }
  pass_on(/*as_part=*/false);
}

void FrameReports::pass_on(bool as_part) {
  for (jobs::Output& frame : std::exchange(held_, {})) {
    frame.is_part = as_part;
    observer_.finished(frame);
  }
}

}  // namespace gan::restore
