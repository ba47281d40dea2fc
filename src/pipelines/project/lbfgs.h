#pragma once

#include <deque>
#include <span>
#include <valarray>

namespace gan::project {

/// L-BFGS (Nocedal, 1980) with a backtracking line search, starting at the origin.
///
/// The caller evaluates `point()` and hands the result to `learn`. torch::optim::LBFGS calls the function itself, so
/// several of its searches could not share a batch, and its strong Wolfe search spends evaluations on float16's noise.
class Lbfgs {
 public:
  using Vector = std::valarray<double>;

  /// No step is longer than `longest_step`, and the first is a fraction of that.
  Lbfgs(size_t dimensions, double longest_step);

  const Vector& point() const { return trial_; }

  /// Takes the loss and the gradient at `point()`, and moves that on. A loss that is not finite means a step too far.
  void learn(double loss, Vector gradient);

 private:
  /// A step, and the change of the gradient over it.
  struct Pair {
    Vector step, change;
    double product;
  };

  bool is_acceptable(double loss, double slope) const;
  void accept(double loss, Vector gradient);
  void choose_direction();

  double longest_step_;
  Vector trial_, point_, gradient_, direction_;  ///< `gradient_` is empty until the origin has been evaluated
  double loss_ = 0;
  double share_ = 1;              ///< of the direction, at which the trial lies
  double inverse_curvature_ = 0;  ///< the multiple of the identity that the pairs correct
  int refusals_ = 0;
  std::deque<Pair> pairs_;
};

}  // namespace gan::project
