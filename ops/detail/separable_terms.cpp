// A singular value decomposition by one-sided Jacobi rotations: filters are tiny, and this must not start LAPACK.
#include "ops/detail/separable_terms.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gan::ops::detail {
namespace {

using Vector = std::vector<double>;

/// A separable term in float64. Rotations keep the sum of y (x) x over all terms, and keep the x's orthonormal.
struct Term {
  Vector y, x;
};

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }
double energy(const Term& term) { return dot(term.y, term.y); }

void rotate(Vector& a, Vector& b, double cosine, double sine) {
  for (size_t i = 0; i < a.size(); ++i) {
    const double first = a[i];
    a[i] = cosine * first - sine * b[i];
    b[i] = sine * first + cosine * b[i];
  }
}

/// Rotates pairs of terms until the y's are orthogonal too.
void orthogonalise(std::vector<Term>& terms, double negligible) {
  constexpr int kMostSweeps = 30;
  bool moved = true;
  for (int sweep = 0; moved && sweep < kMostSweeps; ++sweep) {
    moved = false;
    for (size_t i = 0; i < terms.size(); ++i) {
      for (size_t j = i + 1; j < terms.size(); ++j) {
        const double overlap = dot(terms[i].y, terms[j].y);
        if (std::abs(overlap) <= negligible) continue;
        const double angle = std::atan(2 * overlap / (energy(terms[j]) - energy(terms[i]))) / 2;
        rotate(terms[i].y, terms[j].y, std::cos(angle), std::sin(angle));
        rotate(terms[i].x, terms[j].x, std::cos(angle), std::sin(angle));
        moved = true;
      }
    }
  }
}

/// Gives both factors the same norm, which suits float16 best.
SeparableTerm balanced(const Term& term) {
  const double scale = std::pow(energy(term), 0.25);
  SeparableTerm result;
  for (const double tap : term.y) result.y.push_back(static_cast<float>(scale == 0 ? 0 : tap / scale));
  for (const double tap : term.x) result.x.push_back(static_cast<float>(tap * scale));
  return result;
}

}  // namespace

std::vector<SeparableTerm> separable_terms(const Filter& filter, double tolerance) {
  if (filter.separable) {
    const std::vector<float> taps(filter.taps, filter.taps + filter.width);
    return {{taps, taps}};
  }
  std::vector<Term> terms(filter.width, {Vector(filter.height), Vector(filter.width)});
  double total = 0;
  for (int b = 0; b < filter.width; ++b) {
    terms[b].x[b] = 1;
    for (int a = 0; a < filter.height; ++a) terms[b].y[a] = filter.taps[int64_t{a} * filter.width + b];
    total += energy(terms[b]);
  }
  if (std::isfinite(total)) {
    orthogonalise(terms, 1e-14 * total);
    std::ranges::sort(terms, std::greater{}, energy);
    double allowance = tolerance * tolerance * total;
    while (terms.size() > 1 && energy(terms.back()) <= allowance) {
      allowance -= energy(terms.back());
      terms.pop_back();
    }
  }
  std::vector<SeparableTerm> result(terms.size());
  std::ranges::transform(terms, result.begin(), balanced);
  return result;
}

}  // namespace gan::ops::detail
