// Closed paths through keyframes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gan::generate {

enum class Interpolation {
  kCubic,   ///< the periodic cubic spline
  kLinear,  ///< straight lines
  kSlerp,   ///< arcs around the centre, row by row, along which the distance from it changes evenly
  kCircle,  ///< round one keyframe, which it never reaches: a LatentCircle
};

class LatentPath {
 public:
  /// `keyframes` follow one another, each as long as `centre`, and made of rows of `width`.
  LatentPath(std::span<const float> keyframes, std::span<const float> centre, int64_t width,
             Interpolation interpolation);

  /// The point at `fraction` of the way from that keyframe to the next. At 0 it is the keyframe, to the bit.
  std::vector<float> at(int64_t keyframe, double fraction) const;

 private:
  /// The entry of `keyframes_` or `bends_` for keyframe `index`, which is counted round the loop.
  std::span<const float> entry(const std::vector<float>& table, int64_t index) const;
  void find_bends();

  std::vector<float> keyframes_, centre_;
  std::vector<float> bends_;  ///< a sixth of the spline's second derivative at each keyframe
  int64_t count_, width_;
  Interpolation interpolation_;
};

class LatentCircle {
 public:
  /// It lies in the plane of the two steps, and starts in the direction of the first. Its radius is `radius` times
  /// their mean length.
  LatentCircle(std::span<const float> centre, std::vector<float> first, std::vector<float> second, double radius);

  /// The point at `fraction` of a turn.
  std::vector<float> at(double fraction) const;

 private:
  std::vector<float> centre_, cosine_, sine_;
};

}  // namespace gan::generate
