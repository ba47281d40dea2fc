// How well StyleGAN3's picture follows a movement of its input, after Karras et al. (2021), appendix E.3.
#pragma once

#include <ATen/core/Tensor.h>

#include "base/numpy_random.h"
#include "pipelines/generate/request.h"
#include "pipelines/metrics/metric.h"

namespace gan::metrics {

struct Movement {
  Kind kind;
  double x = 0, y = 0;  ///< in picture widths
  double angle = 0;     ///< in radians

  /// Has a sample drawn with this movement.
  void apply_to(generate::PictureSettings& settings) const;
};

/// A random movement of that kind, for a picture of `side` pixels.
Movement random_movement(Kind kind, int64_t side, NumpyRandom& random);

/// The squared differences between pictures that were moved afterwards and those that were drawn moved.
class EquivarianceError {
 public:
  /// Both are float32 [N,C,R,R]. Only the values that both can show count.
  void add(const at::Tensor& still, const at::Tensor& moved, const Movement& movement);

  int64_t count() const { return count_.item<int64_t>(); }

  /// In dB, for values from -1 to 1.
  double psnr() const;

 private:
  void add_differences(const at::Tensor& differences, const at::Tensor& count);
  void add_rotation(const at::Tensor& still, const at::Tensor& moved, double angle);

  at::Tensor squares_, count_;  ///< scalars on the pictures' device, so that adding to them does not wait for it
};

}  // namespace gan::metrics
