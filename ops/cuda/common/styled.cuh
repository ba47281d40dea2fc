// What the kernels of StyleGAN2's activation share.
#pragma once

#include "ops/cuda/common/elements.cuh"
#include "ops/detail/styled_problems.h"

namespace gan::ops::cuda {

using detail::SampleRows;
using detail::StyledProblem;

__device__ inline float entry(const SampleRows& rows, int64_t n, int index, float otherwise) {
  return rows.data != nullptr ? rows.data[n * rows.stride + index] : otherwise;
}

/// The leaky ReLU and the clamp of a sum that already has the gain. The clamp alone would hide an overflow, so adding
/// sum * 0 turns it into NaN.
__device__ inline float activate(float sum, const StyledProblem& p) {
  return fmaf(sum, 0, clamp_to(fmaxf(sum, sum * p.slope), p.clamp));
}

}  // namespace gan::ops::cuda
