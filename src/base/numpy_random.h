#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

namespace gan {

/// NumPy's `RandomState(seed)`, draw for draw.
class NumpyRandom {
 public:
  explicit NumpyRandom(uint32_t seed) : engine_(seed) {}

  /// `rand()`: uniform in [0, 1).
  double uniform();
  /// `randn()`.
  double normal();
  /// `randint(count)`: uniform in [0, count), for count >= 1.
  uint32_t below(uint32_t count);

  /// `permutation(count)`: the numbers below `count`, as `shuffle` leaves them.
  std::vector<int64_t> permutation(int64_t count);

 private:
  std::mt19937 engine_;
  std::optional<double> spare_;  // normals come in pairs
};

}  // namespace gan
