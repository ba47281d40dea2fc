#include "weights/resample_filter.h"

#include <numeric>

namespace gan::weights {

checkpoint::Array resample_filter(std::span<const double> taps) {
  const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
  std::vector<float> values;
  for (const double y : taps) {
    for (const double x : taps) values.push_back(static_cast<float>(y * x / (sum * sum)));
  }
  return checkpoint::make_array({std::ssize(taps), std::ssize(taps)}, std::move(values));
}

}  // namespace gan::weights
