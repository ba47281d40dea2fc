#include "weights/stylegan3_architecture.h"

#include <cmath>

namespace gan::weights {

std::array<int64_t, 4> centred_padding(const StyleGan3Layer& layer) {
  const int64_t convolved = layer.in_size + layer.kernel - 1;
  const int64_t lost_to_filters = layer.up_taps + layer.down_taps - 2;
  const int64_t total = (layer.out_size - 1) * layer.down + 1 - convolved * layer.up + lost_to_filters;
  const int64_t before = (total + layer.up) >> 1;  // halves toward minus infinity
  const int64_t after = total - before;
  return {before, after, before, after};
}

double input_sampling_rate(const std::vector<StyleGan3Layer>& layers) {
  double rate = std::exp2(std::ceil(std::log2(layers.back().out_size)));
  for (const StyleGan3Layer& layer : layers) rate = rate * layer.down / layer.up;
  return rate;
}

}  // namespace gan::weights
