// What the networks make of a picture.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "imaging/geometry.h"
#include "media/picture.h"

namespace gan::restore {

struct Detection {
  imaging::Point top_left, bottom_right;
  double score = 0;
  imaging::FivePoints landmarks{};  ///< the eyes, the nose and the corners of the mouth, left before right as seen

  /// The detection after a move that does not rotate.
  Detection moved(const imaging::Similarity& move) const {
    Detection result{move(top_left), move(bottom_right), score, landmarks};
    for (imaging::Point& point : result.landmarks) point = move(point);
    return result;
  }
};

struct RestoredImage {
  std::vector<Detection> faces;  ///< in pixels of the input; this and the next two are for whole photos
  std::vector<media::Picture> crops, restored_faces;
  std::optional<media::Picture> result, comparison;
  std::string error;  ///< if there is one, there is nothing else
};

}  // namespace gan::restore
