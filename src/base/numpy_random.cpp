#include "base/numpy_random.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace gan {

double NumpyRandom::uniform() {
  const auto high = static_cast<double>(engine_() >> 5);
  const auto low = static_cast<double>(engine_() >> 6);
  return (high * 0x1p26 + low) / 0x1p53;
}

double NumpyRandom::normal() {
  if (spare_) return *std::exchange(spare_, std::nullopt);
  for (;;) {
    const double p = 2 * uniform() - 1;
    const double q = 2 * uniform() - 1;
    const double r = p * p + q * q;
    if (r >= 1 || r == 0) continue;
    const double f = std::sqrt(-2 * std::log(r) / r);
    spare_ = f * p;
    return f * q;
  }
}

uint32_t NumpyRandom::below(uint32_t count) {
  if (count == 1) return 0;
  const uint64_t mask = std::bit_ceil(uint64_t{count}) - 1;
  for (;;) {
    if (const uint64_t draw = engine_() & mask; draw < count) return static_cast<uint32_t>(draw);
  }
}

std::vector<int64_t> NumpyRandom::permutation(int64_t count) {
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t i = count - 1; i > 0; --i) std::swap(order[i], order[below(i + 1)]);
  return order;
}

}  // namespace gan
