#pragma once

#include <optional>

#include "checkpoint/array.h"
#include "weights/mapping.h"

namespace gan::convert::stylegan2 {

/// The mean w of the latents `RandomState(0).randn(4096, z_dim)`, whatever the number of threads. The mapping must be
/// unconditional, with lrelu throughout, and match `tensors`. Returns std::nullopt if a layer is over 2048 wide, which
/// a small file could use to cause a long computation, or if the mean is not finite.
std::optional<checkpoint::Array> mean_latent(const weights::Mapping& mapping, const checkpoint::Arrays& tensors);

}  // namespace gan::convert::stylegan2
