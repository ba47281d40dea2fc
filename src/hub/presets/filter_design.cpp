#include "hub/presets/filter_design.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace gan::presets {
namespace {

using std::numbers::pi;

double sinc(double x) { return x == 0 ? 1 : std::sin(x) / x; }
double jinc(double x) { return x == 0 ? 1 : 2 * std::cyl_bessel_j(1, x) / x; }

/// Kaiser's empirical formulas: the attenuation in dB that these taps can reach, and the window's shape for it.
double kaiser_beta(const LowPass& low_pass) {
  const double transition = 4 * pi * low_pass.half_width / low_pass.sampling_rate;
  const double attenuation = 2.285 * static_cast<double>(low_pass.taps - 1) * transition + 7.95;
  if (attenuation > 50) return 0.1102 * (attenuation - 8.7);
  if (attenuation > 21) return 0.5842 * std::pow(attenuation - 21, 0.4) + 0.07886 * (attenuation - 21);
  return 0;
}

struct Tap {
  double phase;   ///< the phase of a wave at the cutoff frequency, counted from the filter's centre
  double window;  ///< the Kaiser window's value, up to a common factor
};

std::vector<Tap> windowed_taps(const LowPass& low_pass) {
  const double beta = kaiser_beta(low_pass);
  const double radius = static_cast<double>(low_pass.taps - 1) / 2;
  std::vector<Tap> taps;
  taps.reserve(low_pass.taps);
  for (int i = 0; i < low_pass.taps; ++i) {
    const double offset = i - radius;
    taps.push_back({.phase = 2 * pi * low_pass.cutoff * offset / low_pass.sampling_rate,
                    .window = std::cyl_bessel_i(0, beta * std::sqrt(1 - std::pow(offset / radius, 2)))});
  }
  return taps;
}

checkpoint::Array with_unit_sum(std::vector<int64_t> shape, const std::vector<double>& values) {
  const double sum = std::reduce(values.begin(), values.end());
  std::vector<float> scaled(values.size());
  std::ranges::transform(values, scaled.begin(), [sum](double value) { return static_cast<float>(value / sum); });
  return checkpoint::make_array(std::move(shape), std::move(scaled));
}

}  // namespace

checkpoint::Array separable_filter(const LowPass& low_pass) {
  std::vector<double> values;
  for (const Tap& tap : windowed_taps(low_pass)) values.push_back(sinc(tap.phase) * tap.window);
  return with_unit_sum({low_pass.taps}, values);
}

checkpoint::Array radial_filter(const LowPass& low_pass) {
  const std::vector<Tap> taps = windowed_taps(low_pass);
  std::vector<double> values;
  for (const Tap& y : taps) {
    for (const Tap& x : taps) values.push_back(jinc(std::hypot(y.phase, x.phase)) * y.window * x.window);
  }
  return with_unit_sum({low_pass.taps, low_pass.taps}, values);
}

}  // namespace gan::presets
