#include "pipelines/project/lbfgs.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <vector>

namespace gan::project {
namespace {

constexpr size_t kMostPairs = 50;

double dot(const Lbfgs::Vector& a, const Lbfgs::Vector& b) {
  return std::transform_reduce(std::begin(a), std::end(a), std::begin(b), 0.0);
}

double length_of(const Lbfgs::Vector& vector) { return std::max(std::sqrt(dot(vector, vector)), 1e-30); }

}  // namespace

Lbfgs::Lbfgs(size_t dimensions, double longest_step)
    : longest_step_(longest_step), trial_(dimensions), point_(dimensions) {}

/// Armijo's condition, or Hager and Zhang's approximate form of it, which goes by the slope where the loss differs by
/// no more than its rounding.
bool Lbfgs::is_acceptable(double loss, double slope) const {
  constexpr double kLeastGain = 1e-4, kRounding = 2e-3;
  const double first_slope = dot(gradient_, direction_);
  return loss <= loss_ + kLeastGain * share_ * first_slope ||
         (loss <= loss_ * (1 + kRounding) && slope <= -0.8 * first_slope);
}

void Lbfgs::learn(double loss, Vector gradient) {
  const bool finite = std::isfinite(loss + dot(gradient, gradient));
  if (gradient_.size() == 0 && !finite) return;
  if (gradient_.size() == 0 || (finite && is_acceptable(loss, dot(gradient, direction_)))) {
    accept(loss, std::move(gradient));
    choose_direction();
  } else if (constexpr int kMostRefusals = 3; ++refusals_ == kMostRefusals) {  // The pairs describe another place.
    pairs_.clear();
    inverse_curvature_ *= 0.1;
    choose_direction();
  } else {
    // The lowest point of the parabola through what is known, within bounds.
    const double promised = -share_ * dot(gradient_, direction_);
    share_ *= finite ? std::clamp(promised / (2 * (loss - loss_ + promised)), 0.1, 0.5) : 0.1;
  }
  trial_ = point_ + share_ * direction_;
}

void Lbfgs::accept(double loss, Vector gradient) {
  if (gradient_.size() == 0) {
    inverse_curvature_ = 0.25 * longest_step_ / length_of(gradient);
  } else {
    Pair pair{trial_ - point_, gradient - gradient_, 0};
    pair.product = dot(pair.step, pair.change);
    if (pair.product > 1e-4 * length_of(pair.step) * length_of(pair.change)) {
      inverse_curvature_ = pair.product / dot(pair.change, pair.change);
      pairs_.push_back(std::move(pair));
      if (pairs_.size() > kMostPairs) pairs_.pop_front();
    } else {  // The slope has grown no gentler, so the next step may be longer.
      inverse_curvature_ *= 2;
    }
  }
  point_ = trial_;
  loss_ = loss;
  gradient_ = std::move(gradient);
}

void Lbfgs::choose_direction() {
  direction_ = -gradient_;
  std::vector<double> shares;
  for (const Pair& pair : std::views::reverse(pairs_)) {
    direction_ -= shares.emplace_back(dot(pair.step, direction_) / pair.product) * pair.change;
  }
  direction_ *= inverse_curvature_;
  for (auto share = shares.rbegin(); const Pair& pair : pairs_) {
    direction_ += (*share++ - dot(pair.change, direction_) / pair.product) * pair.step;
  }
  share_ = std::min(1.0, longest_step_ / length_of(direction_));
  refusals_ = 0;
}

}  // namespace gan::project
