// Plane geometry. Pixel centres lie at whole numbers, with x to the right and y down.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

namespace gan::imaging {

using Point = std::complex<double>;  ///< x + iy

struct Size {
  int64_t width = 0, height = 0;

  int64_t area() const { return width * height; }
  bool operator==(const Size&) const = default;
};

struct Region {
  int64_t left = 0, top = 0;
  Size size;
};

/// How a picture takes another shape: its edges are cut off, it gets bars, or it is distorted.
enum class Fit { kCrop, kPad, kStretch };

/// The largest region of that shape in the middle of `bounds`.
Region largest_within(Size bounds, Size shape);

/// A rotation and a scale, then a shift: p goes to factor * p + shift.
struct Similarity {
  Point factor = 1, shift = 0;

  /// The transform that resizing a picture by `scale` applies to its points.
  static Similarity resizing(double scale) { return {scale, Point(1, 1) * (scale - 1) / 2.0}; }
  /// The transform that takes points back to a picture of that size, from its copy after 0 to 3 quarter turns
  /// anticlockwise.
  static Similarity unturning(Size size, int turn);

  Point operator()(Point p) const { return factor * p + shift; }
  Similarity inverse() const { return {1.0 / factor, -shift / factor}; }
  Similarity then(const Similarity& next) const { return {next.factor * factor, next(shift)}; }
};

using FivePoints = std::array<Point, 5>;

/// The least-squares fit over the points that a least-median search accepts, as OpenCV's estimateAffinePartial2D finds
/// it with LMEDS. Returns std::nullopt if the points determine no invertible similarity transform.
std::optional<Similarity> fit_similarity(const FivePoints& from, const FivePoints& to);

/// The part of a picture of size `bounds` that a picture of size `source` touches once it is moved, with a margin of
/// zeros. It may be empty.
Region footprint(Size source, const Similarity& move, Size bounds);

/// Splits `region` into strips of whole rows, from the top. Each has at most `pixels` pixels, or else one row.
std::vector<Region> strips_of(const Region& region, int64_t pixels);

}  // namespace gan::imaging
