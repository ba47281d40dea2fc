#include "pipelines/metrics/equivariance.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/fft_irfft2.h>
#include <ATen/ops/fft_rfft2.h>
#include <ATen/ops/grid_sampler.h>
#include <ATen/ops/pixel_shuffle.h>
#include <ATen/ops/stack.h>

#include <cmath>
#include <numbers>

namespace gan::metrics {
namespace {

constexpr int64_t kLobes = 3;  ///< of the Lanczos window

/// The pixels along one axis at which both pictures can be compared, and `still` sampled there after a shift.
struct Shift {
  Shift(double pixels, bool whole, int64_t side) : steps(std::llround(whole ? pixels : std::floor(pixels))), taps{1} {
    if (!whole) {
      const at::Tensor distances = at::arange(-kLobes, kLobes, at::kDouble).add(pixels - static_cast<double>(steps));
      const at::Tensor weights = distances.sinc().mul(distances.div(kLobes).sinc());
      weights.div_(weights.sum());
      taps.assign(weights.const_data_ptr<double>(), weights.const_data_ptr<double>() + weights.numel());
      steps += kLobes;
    }
    first = std::clamp<int64_t>(steps, 0, side);
    count = std::max<int64_t>(std::min(side, side + steps - std::ssize(taps) + 1) - first, 0);
  }

  at::Tensor sampled(const at::Tensor& still, int64_t axis) const {
    const auto part = [&](int64_t tap) { return still.slice(axis, first - steps + tap, first - steps + tap + count); };
    at::Tensor sum = part(0).mul(taps[0]);
    for (int64_t tap = 1; tap < std::ssize(taps); ++tap) sum.add_(part(tap), taps[tap]);
    return sum;
  }

  int64_t steps;  ///< pixel i reads from i - steps on
  std::vector<double> taps;
  int64_t first = 0, count = 0;
};

/// The filter that keeps the frequencies that a picture shares with itself turned by `angle`, for `up` samples a pixel.
/// It is given as its phases, [up*up,1,12,12], to correlate with from 5 pixels before.
at::Tensor shared_band_filter(double angle, int64_t up) {
  constexpr int64_t kPeriod = 128, kTaps = 12;
  const int64_t size = kPeriod * up;
  const at::Tensor x = at::arange(size, at::kFloat).sub(size / 2).div(up).roll(size / 2), y = x.unsqueeze(1);
  const at::Tensor turned_x = x.mul(std::cos(angle)).add(y, std::sin(angle)),
                   turned_y = y.mul(std::cos(angle)).sub(x, std::sin(angle));
  const auto convolved = [&](const auto& shape) {
    const at::Tensor spectrum =
        at::fft_rfft2(shape(x).mul(shape(y))).mul(at::fft_rfft2(shape(turned_x).mul(shape(turned_y))));
    return at::fft_irfft2(spectrum);
  };
  const at::Tensor ideal = convolved([](const at::Tensor& v) { return v.sinc(); });
  const at::Tensor window = convolved([](const at::Tensor& v) { return v.div(kLobes).sinc().mul(v.abs().lt(kLobes)); });

  const int64_t half = kTaps * up / 2;
  const at::Tensor kept = ideal.mul(window).roll({half, half}, {0, 1}).slice(0, 1, 2 * half).slice(1, 1, 2 * half);
  const at::Tensor phases = at::constant_pad_nd(kept, {1, 0, 1, 0})
                                .view({kTaps, up, kTaps, up})
                                .permute({1, 3, 0, 2})
                                .flip({2, 3})
                                .reshape({-1, 1, kTaps, kTaps});
  return phases.div(phases.sum({2, 3}, /*keepdim=*/true));
}

/// Filters one picture, [C,R,R], to [1,C,up*R,up*R].
at::Tensor band_limited(const at::Tensor& picture, const at::Tensor& filter, int64_t up) {
  return at::pixel_shuffle(at::conv2d(at::constant_pad_nd(picture.unsqueeze(1), {5, 6, 5, 6}), filter), up)
      .transpose(0, 1);
}

}  // namespace

void Movement::apply_to(generate::PictureSettings& settings) const {
  settings.translate_x = x;
  settings.translate_y = y;
  settings.rotate = angle * 180 / std::numbers::pi;
}

Movement random_movement(Kind kind, int64_t side, NumpyRandom& random) {
  const auto within = [&](double bound) { return (2 * random.uniform() - 1) * bound; };
  if (kind == Kind::kEqRotation) return {kind, 0, 0, within(std::numbers::pi)};
  const auto shift = [&] {
    const double widths = within(1.0 / 8);
    return kind == Kind::kEqInteger ? std::round(widths * static_cast<double>(side)) / static_cast<double>(side)
                                    : widths;
  };
  return {kind, shift(), shift()};
}

void EquivarianceError::add(const at::Tensor& still, const at::Tensor& moved, const Movement& movement) {
  if (movement.kind == Kind::kEqRotation) {
    add_rotation(still, moved, movement.angle);
    return;
  }
  const int64_t side = still.size(2);
  const bool whole = movement.kind == Kind::kEqInteger;
  const Shift across(movement.x * static_cast<double>(side), whole, side),
      down(movement.y * static_cast<double>(side), whole, side);
  const at::Tensor differences =
      down.sampled(across.sampled(still, 3), 2)
          .sub_(moved.narrow(3, across.first, across.count).narrow(2, down.first, down.count));
  add_differences(differences, still.new_full({}, differences.numel(), at::kLong));
}

void EquivarianceError::add_rotation(const at::Tensor& still, const at::Tensor& moved, double angle) {
  constexpr int64_t kUp = 4, kRim = 5, kFineRim = 22, kFineEndRim = 26;
  const at::Tensor for_still = shared_band_filter(angle, kUp), for_moved = shared_band_filter(-angle, 1);
  const at::Tensor fine_filter = for_still.to(still.device()), filter = for_moved.to(still.device());

  const int64_t side = still.size(2), fine = kUp * side;
  const double centre = static_cast<double>(side - 1) / 2, c = std::cos(angle), s = std::sin(angle);
  const at::Tensor x = at::arange(side, still.options().dtype(at::kDouble)).sub_(centre), y = x.unsqueeze(1);
  const at::Tensor places = at::stack({x.mul(c).sub(y, s), x.mul(s).add(y, c)}, 2).add_(centre).mul_(kUp);
  const at::Tensor nearest = places.round(), inside = x.abs().le(centre - kRim);
  const at::Tensor valid = nearest.ge(kFineRim)
                               .logical_and_(nearest.lt(fine - kFineEndRim))
                               .all(2)
                               .logical_and_(inside)
                               .logical_and_(inside.unsqueeze(1));
  const at::Tensor grid = places.mul(2.0 / static_cast<double>(fine - 1)).sub_(1).to(at::kFloat).unsqueeze(0);
  for (int64_t i = 0; i < still.size(0); ++i) {
    constexpr int kBilinear = 0, kZerosOutside = 0;
    const at::Tensor turned = at::grid_sampler(band_limited(still[i], fine_filter, kUp), grid, kBilinear, kZerosOutside,
                                               /*align_corners=*/true);
    add_differences(turned.sub_(band_limited(moved[i], filter, 1)).mul_(valid), valid.sum().mul_(still.size(1)));
  }
}

void EquivarianceError::add_differences(const at::Tensor& differences, const at::Tensor& count) {
  const at::Tensor squares = differences.square().sum(at::kDouble);
  squares_ = squares_.defined() ? squares_.add(squares) : squares;
  count_ = count_.defined() ? count_.add(count) : count;
}

double EquivarianceError::psnr() const {
  return 10 * std::log10(4 * static_cast<double>(count()) / squares_.item<double>());
}

}  // namespace gan::metrics
