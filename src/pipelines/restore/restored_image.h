// What the networks make of a picture.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "imaging/geometry.h"
#include "media/picture.h"

namespace gan::restore {

struct Detection {
  imaging::Point top_left, bottom_right;
  double score = 0;
  imaging::FivePoints landmarks{};  ///< the eyes, the nose and the corners of the mouth, left before right when upright
  int number = 0;                   ///< what its files and --faces call it

  imaging::Point centre() const { return (top_left + bottom_right) / 2.0; }
  imaging::Point sides() const { return bottom_right - top_left; }

  /// The detection after a move that rotates by whole quarter turns, if at all.
  Detection moved(const imaging::Similarity& move) const {
    const imaging::Point a = move(top_left), b = move(bottom_right);
    Detection result = *this;
    result.top_left = {std::min(a.real(), b.real()), std::min(a.imag(), b.imag())};
    result.bottom_right = {std::max(a.real(), b.real()), std::max(a.imag(), b.imag())};
    for (imaging::Point& point : result.landmarks) point = move(point);
    return result;
  }
};

inline constexpr const char* kPartlyRead = "partly_read";

/// A reason to take a second look at a result.
struct Warning {
  const char* kind;  ///< a name for scripts
  std::string message;
  std::vector<std::string> cures;  ///< flags to try, if any help
};

inline constexpr const char* kNoFaces = "no_faces";
inline constexpr const char* kMissingFace = "missing_face";

struct RestoredImage {
  // These are for whole photos.
  std::vector<Detection> faces;  ///< in pixels of the input
  int turn = 0;                  ///< the quarter turns, anticlockwise, that would bring the faces upright
  std::vector<media::Picture> crops;
  std::vector<std::vector<media::Picture>> restored_faces;  ///< for each fidelity
  std::optional<media::Picture> numbered;                   ///< the photo with each face's box and number

  std::vector<media::Picture> results;  ///< one for each fidelity
  std::optional<media::Picture> comparison;
  std::vector<Warning> warnings;
  std::string error;  ///< if there is one, there is nothing else
};

}  // namespace gan::restore
