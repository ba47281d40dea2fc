#pragma once

#include <ATen/core/Tensor.h>

#include <limits>
#include <vector>

namespace gan::ops {

/// The layers of a generator, in order. All tensors are float32, on one device.
struct ModulationTables {
  std::vector<at::Tensor> weights;   ///< [in, w_dim] for each layer
  std::vector<at::Tensor> biases;    ///< [in] for each layer
  std::vector<at::Tensor> energies;  ///< [out, in] for each layer but the last, which is not demodulated
  std::vector<double> gains;         ///< one for each layer
  double limit = std::numeric_limits<double>::infinity();
};

/// Both tensors are [layers, N, width], where width is the largest `in` or `out`, and at least 4. The rest of a row is
/// zero.
struct Modulation {
  at::Tensor styles, scales;
};

/// Every layer's styles (its input scales) and demodulation (its output scales), in two launches. For layer i:
///
///     s         = weights[i] * ws[n, i] + biases[i]
///     styles[i] = s / max |s|
///     scales[i] = gains[i] / sqrt(energies[i] * styles[i]^2),  or for the last layer  gains[i] * max |s|  four times
///
/// A scale that is above `limit`, with or without its gain, becomes NaN.
/// ws: float32 [N, layers, w_dim]. Throws c10::Error on a broken contract.
Modulation modulation(const at::Tensor& ws, const ModulationTables& tables);

}  // namespace gan::ops
