#pragma once

#include "ops/cuda/common/elements.cuh"

namespace gan::ops::cuda {

/// Divides non-negative numbers by multiplying with a reciprocal, and corrects a quotient that comes out one too small.
class Divisor {
 public:
  struct Split {
    int64_t quotient, remainder;
  };

  explicit Divisor(int64_t divisor) : divisor_(divisor), inverse_(UINT64_MAX / divisor) {}

  __device__ Split split(int64_t value) const {
    const auto quotient = static_cast<int64_t>(__umul64hi(value, inverse_));
    const int64_t remainder = value - quotient * divisor_;
    return remainder < divisor_ ? Split{quotient, remainder} : Split{quotient + 1, remainder - divisor_};
  }

 private:
  int64_t divisor_;
  uint64_t inverse_;
};

}  // namespace gan::ops::cuda
