// From a photo to the faces that the settings ask for.
#pragma once

#include <vector>

#include "pipelines/restore/alignment.h"
#include "pipelines/restore/face_tracker.h"
#include "pipelines/restore/networks.h"

namespace gan::restore {

struct FoundFaces {
  WorkingPicture working;                  ///< turned so that its faces are upright
  std::vector<AlignedDetection> chosen{};  ///< in pixels of the working picture, by descending score
  int64_t found = 0;                       ///< how many there were to choose from
};

/// Searches photos, or the frames of one video in their order.
class FaceFinder {
 public:
  /// Both must outlive it. The working picture's shorter side is enlarged to `least_side`.
  FaceFinder(const Networks& networks, const Settings& settings, int64_t least_side = kFaceSize.width)
      : networks_(networks), settings_(settings), least_side_(least_side) {}

  /// Takes RGB bytes.
  FoundFaces find(const at::Tensor& photo);

 private:
  struct Search;

  Search search(const at::Tensor& photo, int turn) const;
  Search search_upright(const at::Tensor& photo) const;
  void follow(std::vector<AlignedDetection>& faces, int turn);

  const Networks& networks_;
  const Settings& settings_;
  int64_t least_side_;

  // What a video's earlier frames have shown.
  FaceTracker tracker_;
  int64_t frames_ = 0;
  int turn_ = 0;
  bool had_faces_ = false;
};

/// The faces that the settings ask for in one RGB picture, in its own pixels.
std::vector<Detection> find_faces(const Networks& networks, const at::Tensor& picture, const Settings& settings);

}  // namespace gan::restore
