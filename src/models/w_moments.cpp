#include "models/w_moments.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

#include "base/numpy_random.h"

namespace gan::models {

Moments w_moments(const Generator& generator, at::Device device, std::optional<int64_t> label, int64_t count,
                  uint32_t seed, const std::function<void(int64_t)>& advanced) {
  constexpr int64_t kBatch = 2048;
  const GeneratorInfo& info = generator.info();
  NumpyRandom random(seed);
  Moments moments;
  while (moments.count < count) {
    advanced(moments.count);
    const int64_t rows = std::min(kBatch, count - moments.count);
    const at::Tensor z = at::empty({rows, info.z_dim}), labels = at::zeros({rows, info.c_dim});
    std::generate_n(z.data_ptr<float>(), z.numel(), [&] { return random.normal(); });
    for (int64_t i = 0; info.c_dim > 0 && i < rows; ++i) {
      labels.data_ptr<float>()[i * info.c_dim + label.value_or((moments.count + i) % info.c_dim)] = 1;
    }
    const at::Tensor placed = z.to(device);
    moments.add(generator.mapping(placed, labels.to(device), placed.new_ones({rows, 1})).squeeze(1));
  }
  return moments;
}

}  // namespace gan::models
