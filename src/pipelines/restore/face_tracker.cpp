#include "pipelines/restore/face_tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gan::restore {
namespace {

/// An exponential average whose weight grows with the motion, as in the One Euro filter. Jitter is small beside the
/// face and is averaged over several frames; a real move or a cut is followed at once.
AlignedDetection steadied(const AlignedDetection& before, AlignedDetection now) {
  constexpr double kLeastWeight = 0.15;
  constexpr double kFullMove = 0.05;  // in diagonals of the box
  double squares = 0;
  for (size_t i = 0; i < now.found.landmarks.size(); ++i) {
    squares += std::norm(now.found.landmarks[i] - before.found.landmarks[i]);
  }
  const double move = std::sqrt(squares / now.found.landmarks.size()) / std::abs(now.found.sides());
  const double weight = std::clamp(move / kFullMove, kLeastWeight, 1.0);
  const auto average = [&](imaging::Point old, imaging::Point& point) { point = old + weight * (point - old); };
  average(before.found.top_left, now.found.top_left);
  average(before.found.bottom_right, now.found.bottom_right);
  for (size_t i = 0; i < now.found.landmarks.size(); ++i) average(before.found.landmarks[i], now.found.landmarks[i]);
  // The crop is averaged too. A new fit would jump whenever it dropped another landmark as an outlier.
  const imaging::Similarity old_place = before.to_crop.inverse();
  imaging::Similarity place = now.to_crop.inverse();
  average(old_place.factor, place.factor);
  average(old_place.shift, place.shift);
  now.to_crop = place.inverse();
  now.found.number = before.found.number;
  return now;
}

}  // namespace

std::vector<AlignedDetection> FaceTracker::follow(std::vector<AlignedDetection> faces) {
  constexpr int kFramesRemembered = 30;
  std::vector<Track> unclaimed = std::exchange(tracks_, {});
  for (AlignedDetection& face : faces) {
    const auto distance = [&](const Track& track) { return std::abs(track.face.found.centre() - face.found.centre()); };
    const auto nearest = std::ranges::min_element(unclaimed, {}, distance);
    if (nearest != unclaimed.end() && distance(*nearest) < std::abs(face.found.sides()) / 2) {
      face = steadied(nearest->face, face);
      unclaimed.erase(nearest);
    } else {
      face.found.number = next_number_++;
    }
    tracks_.push_back({face});
  }
  for (Track& track : unclaimed) {
    if (++track.frames_missed <= kFramesRemembered) tracks_.push_back(track);
  }
  return faces;
}

}  // namespace gan::restore
