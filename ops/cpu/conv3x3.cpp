// Computes  a 3x3 cross-correlation in float32, directly.
// Tiling    A task is one output row, vectorised across output channels.
#include <algorithm>
#include <vector>

#include "ops/cpu/kernels.h"
#include "ops/cpu/threads.h"

namespace gan::ops::cpu {

void conv3x3(const detail::Conv3x3Problem& p) {
  const int64_t depth = 9 * p.x.c;
  std::vector<float> weight(depth * p.y.c);
  for (int64_t o = 0; o < p.y.c; ++o) {
    for (int64_t k = 0; k < depth; ++k) weight[k * p.y.c + o] = static_cast<const float*>(p.weight)[o * depth + k];
  }
  parallel_for(p.y.n * p.y.h, [&](int64_t task, int /*thread*/) {
    float* y = static_cast<float*>(p.y.data) + task * p.y.w * p.y.c;
    std::fill_n(y, p.y.w * p.y.c, 0.0F);
    for (int tap = 0; tap < 9; ++tap) {
      const int64_t row = task % p.y.h + tap / 3 - p.padding;
      if (row < 0 || row >= p.x.h) continue;
      for (int64_t j = 0; j < p.y.w; ++j) {
        const int64_t column = j + tap % 3 - p.padding;
        if (column < 0 || column >= p.x.w) continue;
        const float* x = static_cast<const float*>(p.x.data) + ((task / p.y.h * p.x.h + row) * p.x.w + column) * p.x.c;
        for (int64_t c = 0; c < p.x.c; ++c) {
          const float* w = &weight[(tap * p.x.c + c) * p.y.c];
          for (int64_t o = 0; o < p.y.c; ++o) y[j * p.y.c + o] += x[c] * w[o];
        }
      }
    }
  });
}

const char* instruction_set() { return "portable"; }

}  // namespace gan::ops::cpu
