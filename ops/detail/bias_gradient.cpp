#include "ops/detail/bias_gradient.h"

#include <ATen/ops/empty.h>

namespace gan::ops::detail {

at::Tensor sum_to_vector(const at::Tensor& map, int64_t dim) {
  std::vector<int64_t> others;
  for (int64_t i = 0; i < map.dim(); ++i) {
    if (i != at::maybe_wrap_dim(dim, map.dim())) others.push_back(i);
  }
  return others.empty() ? map.clone() : map.sum(others);
}

float* BiasGradient::allocate(int64_t outer, int64_t inner) {
  parts_ = at::empty({outer, channels_, inner}, options_.dtype(at::kFloat));
  return parts_.data_ptr<float>();
}

at::Tensor BiasGradient::total(const at::Tensor& map) const {
  return parts_.defined() ? sum_to_vector(parts_, 1).to(map.scalar_type()) : sum_to_vector(map, dim_);
}

}  // namespace gan::ops::detail
