#include "pipelines/generate/latent_path.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace gan::generate {
namespace {

using Floats = std::span<const float>;

/// The weights of two points, measured from the centre, in the point at `t` of the arc between them.
std::pair<double, double> arc_weights(Floats from, Floats to, Floats centre, double t) {
  double from_squared = 0, to_squared = 0, product = 0;
  for (size_t i = 0; i < centre.size(); ++i) {
    const double a = double{from[i]} - centre[i];
    const double b = double{to[i]} - centre[i];
    from_squared += a * a;
    to_squared += b * b;
    product += a * b;
  }
  const double from_length = std::sqrt(from_squared);
  const double to_length = std::sqrt(to_squared);
  // Points in line with the centre span no plane for an arc.
  if (std::abs(product) >= (1 - 1e-9) * from_length * to_length) return {1 - t, t};
  const double angle = std::acos(product / (from_length * to_length));
  const double scale = std::lerp(from_length, to_length, t) / std::sin(angle);
  return {scale * std::sin((1 - t) * angle) / from_length, scale * std::sin(t * angle) / to_length};
}

}  // namespace

LatentPath::LatentPath(Floats keyframes, Floats centre, int64_t width, Interpolation interpolation)
    : keyframes_(keyframes.begin(), keyframes.end()),
      centre_(centre.begin(), centre.end()),
      count_(std::ssize(keyframes) / std::ssize(centre)),
      width_(width),
      interpolation_(interpolation) {
  if (interpolation == Interpolation::kCubic) find_bends();
}

Floats LatentPath::entry(const std::vector<float>& table, int64_t index) const {
  return Floats(table).subspan((index % count_ + count_) % count_ * centre_.size(), centre_.size());
}

// A keyframe's B-spline coefficient is the sum of √3 (√3 - 2)^|j| times the keyframe j places away. The keyframe lies
// above it by a sixth of the second derivative.
void LatentPath::find_bends() {
  constexpr int kReach = 16;  // where the weights fall below 1e-9
  for (int64_t index = 0; index < count_; ++index) {
    const Floats keyframe = entry(keyframes_, index);
    std::vector<double> bend(keyframe.begin(), keyframe.end());
    for (int j = -kReach; j <= kReach; ++j) {
      const double weight = std::numbers::sqrt3 * std::pow(std::numbers::sqrt3 - 2, std::abs(j));
      const Floats other = entry(keyframes_, index + j);
      for (size_t i = 0; i < bend.size(); ++i) bend[i] -= weight * other[i];
    }
    bends_.insert(bends_.end(), bend.begin(), bend.end());
  }
}

std::vector<float> LatentPath::at(int64_t keyframe, double fraction) const {
  const Floats from = entry(keyframes_, keyframe);
  const Floats to = entry(keyframes_, keyframe + 1);
  std::vector<float> point(from.begin(), from.end());
  if (fraction == 0) return point;

  const double t = fraction;
  const double s = 1 - t;
  for (int64_t row = 0; row < std::ssize(point); row += width_) {
    const auto part = [&](Floats all) { return all.subspan(row, width_); };
    const auto [a, b] =
        interpolation_ == Interpolation::kSlerp ? arc_weights(part(from), part(to), part(centre_), t) : std::pair(s, t);
    for (int64_t i = row; i < row + width_; ++i) {
      point[i] = static_cast<float>(a * from[i] + b * to[i] + (1 - a - b) * centre_[i]);
    }
  }
  if (interpolation_ == Interpolation::kCubic) {
    const Floats from_bend = entry(bends_, keyframe);
    const Floats to_bend = entry(bends_, keyframe + 1);
    for (size_t i = 0; i < point.size(); ++i) {
      point[i] += static_cast<float>((s * s - 1) * s * from_bend[i] + (t * t - 1) * t * to_bend[i]);
    }
  }
  return point;
}

LatentCircle::LatentCircle(Floats centre, std::vector<float> first, std::vector<float> second, double radius)
    : centre_(centre.begin(), centre.end()), cosine_(std::move(first)), sine_(std::move(second)) {
  const auto dot = [](Floats a, Floats b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); };
  const auto scale_to = [&](std::vector<float>& axis, double length) {
    const double before = std::sqrt(dot(axis, axis));
    for (float& value : axis) value = before == 0 ? 0 : static_cast<float>(value * length / before);
  };
  const double length = radius * std::midpoint(std::sqrt(dot(cosine_, cosine_)), std::sqrt(dot(sine_, sine_)));
  scale_to(cosine_, 1);
  const double along = dot(cosine_, sine_);
  for (size_t i = 0; i < sine_.size(); ++i) sine_[i] -= static_cast<float>(along * cosine_[i]);
  scale_to(cosine_, length);
  scale_to(sine_, length);
}

std::vector<float> LatentCircle::at(double fraction) const {
  const double angle = 2 * std::numbers::pi * fraction, cosine = std::cos(angle), sine = std::sin(angle);
  std::vector<float> point = centre_;
  for (size_t i = 0; i < point.size(); ++i) point[i] += static_cast<float>(cosine * cosine_[i] + sine * sine_[i]);
  return point;
}

}  // namespace gan::generate
