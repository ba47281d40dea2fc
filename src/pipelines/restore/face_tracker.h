#pragma once

#include <vector>

#include "pipelines/restore/alignment.h"

namespace gan::restore {

/// Follows faces from one frame of a video to the next.
class FaceTracker {
 public:
  /// Takes the faces of the next frame, and gives them without the detector's jitter, and numbered in the order in
  /// which they first appeared. A moving face is trailed by at most 1/80 of the diagonal of its box.
  std::vector<AlignedDetection> follow(std::vector<AlignedDetection> faces);

 private:
  struct Track {
    AlignedDetection face;
    int frames_missed = 0;
  };

  std::vector<Track> tracks_;
  int next_number_ = 0;
};

}  // namespace gan::restore
