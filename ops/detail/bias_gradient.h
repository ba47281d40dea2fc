#pragma once

#include <ATen/core/Tensor.h>

#include "ops/detail/problems.h"

namespace gan::ops::detail {

/// The sum over every dimension but `dim`.
at::Tensor sum_to_vector(const at::Tensor& map, int64_t dim);

/// A bias's gradient: sum_to_vector of a kernel's result, taken from the kernel's partial sums if it left any.
class BiasGradient final : public PartialSums {
 public:
  BiasGradient(const at::Tensor& map, int64_t dim) : options_(map.options()), dim_(dim), channels_(map.size(dim)) {}

  float* allocate(int64_t outer, int64_t inner) override;
  at::Tensor total(const at::Tensor& map) const;

 private:
  at::TensorOptions options_;
  int64_t dim_, channels_;
  at::Tensor parts_;
};

}  // namespace gan::ops::detail
