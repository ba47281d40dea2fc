#include "weights/stylegan3_architecture.h"

#include <cmath>
#include <ostream>
#include <utility>

namespace gan::weights {

std::ostream& operator<<(std::ostream& out, MapSize size) {
  return size.is_square() ? out << size.width : out << size.width << 'x' << size.height;
}

std::array<int64_t, 4> centred_padding(const StyleGan3Layer& layer) {
  const auto along = [&](int64_t in_size, int64_t out_size) {
    const int64_t convolved = in_size + layer.kernel - 1;
    const int64_t lost_to_filters = layer.up_taps + layer.down_taps - 2;
    const int64_t total = (out_size - 1) * layer.down + 1 - convolved * layer.up + lost_to_filters;
    const int64_t before = (total + layer.up) >> 1;  // halves toward minus infinity
    return std::pair(before, total - before);
  };
  const auto [left, right] = along(layer.in_size.width, layer.out_size.width);
  const auto [top, bottom] = along(layer.in_size.height, layer.out_size.height);
  return {left, right, top, bottom};
}

double input_sampling_rate(const std::vector<StyleGan3Layer>& layers) {
  double rate = std::exp2(std::ceil(std::log2(layers.back().out_size.longer())));
  for (const StyleGan3Layer& layer : layers) rate = rate * layer.down / layer.up;
  return rate;
}

}  // namespace gan::weights
