#pragma once

#include <ATen/core/Tensor.h>

namespace gan::ops {

struct FourierFeaturesOptions {
  int64_t size;
  double sampling_rate, bandwidth;
  int64_t out_channels;  ///< at least C; the channels past C are zero
  at::ScalarType dtype;
};

/// StyleGAN3's input: plane waves, turned and shifted for each sample, and faded toward the Nyquist limit.
/// With (c, s, tx, ty) = pose / hypot(pose[0], pose[1]):
///
///     M         = [[c, -s, 0], [s, c, 0], [0, 0, 1]] * [[1, 0, -tx], [0, 1, -ty], [0, 0, 1]] * transform
///     F         = freqs * M[:2, :2]
///     amplitude = clip(1 - (|F| - bandwidth) / (sampling_rate / 2 - bandwidth), 0, 1)
///     y         = amplitude * sin(2 pi (F . p + phases + freqs * M[:2, 2]))
///
/// at p = ((column, row) + 1/2 - size/2) / sampling_rate.
/// pose: [N,4]. transform: [N,3,3]. freqs: [C,2], as (x, y). phases: [C]. All are float32, on one device.
/// Returns a channels-last [N, out_channels, size, size]. Throws c10::Error on a broken contract.
at::Tensor fourier_features(const at::Tensor& pose, const at::Tensor& transform, const at::Tensor& freqs,
                            const at::Tensor& phases, const FourierFeaturesOptions& options);

}  // namespace gan::ops
