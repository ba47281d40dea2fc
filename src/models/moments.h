#pragma once

#include <ATen/core/Tensor.h>

namespace gan::models {

/// The running sums behind the mean and the covariance of vectors, in float64 on the vectors' device.
struct Moments {
  int64_t count = 0;
  at::Tensor sum{}, outer{};  ///< [D] and [D,D]: of the vectors, and of their outer products

  /// rows: [N,D].
  void add(const at::Tensor& rows) {
    const at::Tensor wide = rows.to(at::kDouble);
    if (count == 0) {
      sum = wide.new_zeros({wide.size(1)});
      outer = wide.new_zeros({wide.size(1), wide.size(1)});
    }
    count += wide.size(0);
    sum.add_(wide.sum(0));
    outer.addmm_(wide.t(), wide);
  }

  /// These two are on the CPU. The covariance is divided by `count - correction`.
  at::Tensor mean() const { return sum.cpu().div(count); }
  at::Tensor covariance(int64_t correction) const {
    const at::Tensor centre = mean();
    return outer.cpu().sub(centre.outer(centre), count).div(count - correction);
  }
};

}  // namespace gan::models
