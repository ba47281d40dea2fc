#include "imaging/geometry.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace gan::imaging {
namespace {

Similarity least_squares(const FivePoints& from, const FivePoints& to, const std::vector<size_t>& chosen) {
  Point from_mean, to_mean;
  for (const size_t i : chosen) {
    from_mean += from[i] / static_cast<double>(chosen.size());
    to_mean += to[i] / static_cast<double>(chosen.size());
  }
  Point covariance;
  double variance = 0;
  for (const size_t i : chosen) {
    covariance += std::conj(from[i] - from_mean) * (to[i] - to_mean);
    variance += std::norm(from[i] - from_mean);
  }
  const Point factor = covariance / variance;
  return {factor, to_mean - factor * from_mean};
}

bool can_be_inverted(const Similarity& similarity) { return std::isnormal(std::norm(similarity.factor)); }

FivePoints in_float32(FivePoints points) {
  for (Point& point : points) {
    // GCC 12's vectoriser drops a conversion of two doubles to floats and back.
    const volatile float x = point.real();
    const volatile float y = point.imag();
    point = {x, y};
  }
  return points;
}

}  // namespace

Similarity Similarity::unturning(Size size, int turn) {
  const double right = size.width - 1;
  const double bottom = size.height - 1;
  const std::array<Similarity, 4> moves{{{1, 0}, {{0, 1}, right}, {-1, {right, bottom}}, {{0, -1}, {0, bottom}}}};
  return moves.at(turn);
}

std::optional<Similarity> fit_similarity(const FivePoints& from, const FivePoints& to) {
  // Every pair that OpenCV's LMEDS draws from five points, with its fixed random sequence.
  constexpr std::array<std::array<size_t, 2>, 6> kPairs{{{0, 4}, {0, 3}, {1, 2}, {0, 1}, {1, 4}, {1, 3}}};
  const FivePoints p = in_float32(from);
  const FivePoints q = in_float32(to);

  double least_median = std::numeric_limits<double>::infinity();
  std::array<double, 5> best_errors{};
  for (const auto& [first, second] : kPairs) {
    const Similarity candidate = least_squares(p, q, {first, second});
    std::array<double, 5> errors{};
    for (size_t i = 0; i < errors.size(); ++i) errors[i] = std::abs(candidate(p[i]) - q[i]);
    if (!std::ranges::all_of(errors, [](double error) { return std::isfinite(error); })) continue;
    std::array<double, 5> sorted = errors;
    std::ranges::sort(sorted);
    if (sorted[2] < least_median) {
      least_median = sorted[2];
      best_errors = errors;
    }
  }
  if (std::isinf(least_median)) return std::nullopt;

  const double bound = std::max(0.001, 2.5 * 1.4826 * (1 + 5.0 / 3) * least_median);
  std::vector<size_t> inliers;
  for (size_t i = 0; i < best_errors.size(); ++i) {
    if (best_errors[i] <= bound) inliers.push_back(i);
  }
  const Similarity fit = least_squares(p, q, inliers);
  return can_be_inverted(fit) ? std::optional(fit) : std::nullopt;
}

Region footprint(Size source, const Similarity& move, Size bounds) {
  constexpr double kMargin = 3;
  const double right = source.width;
  const double bottom = source.height;
  const std::array corners{move({-1, -1}), move({right, -1}), move({-1, bottom}), move({right, bottom})};
  const auto extent = [&](auto coordinate, int64_t size) {
    const auto [least, most] = std::ranges::minmax(corners, {}, coordinate);
    const auto inside = [&](double position) { return static_cast<int64_t>(std::clamp<double>(position, 0, size)); };
    return std::pair(inside(coordinate(least) - kMargin), inside(coordinate(most) + kMargin + 1));
  };
  const auto [left, end_x] = extent([](Point p) { return p.real(); }, bounds.width);
  const auto [top, end_y] = extent([](Point p) { return p.imag(); }, bounds.height);
  return {left, top, {end_x - left, end_y - top}};
}

Region largest_within(Size bounds, Size shape) {
  const auto side = [](int64_t most, int64_t other, int64_t above, int64_t below) {
    return std::clamp<int64_t>((other * above + below / 2) / below, 1, most);
  };
  const Size size{side(bounds.width, bounds.height, shape.width, shape.height),
                  side(bounds.height, bounds.width, shape.height, shape.width)};
  return {(bounds.width - size.width) / 2, (bounds.height - size.height) / 2, size};
}

std::vector<Region> strips_of(const Region& region, int64_t pixels) {
  const auto [width, height] = region.size;
  const int64_t rows = std::max<int64_t>(pixels / std::max<int64_t>(width, 1), 1);
  std::vector<Region> strips;
  for (int64_t first = 0; first < height; first += rows) {
    strips.push_back({region.left, region.top + first, {width, std::min(rows, height - first)}});
  }
  return strips;
}

}  // namespace gan::imaging
