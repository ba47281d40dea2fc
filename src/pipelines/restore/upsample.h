#pragma once

#include "pipelines/restore/networks.h"

namespace gan::pipelines::restore {

/// An RGB picture in bytes or 16 bits, `factor` times as large: doubled by the network, then resized if need be.
/// `tile` is the side of the pieces that the network gets, apart from their margins; with 0 it gets the whole.
at::Tensor upsample(const Networks& networks, const at::Tensor& picture, int64_t factor, int64_t tile);

}  // namespace gan::pipelines::restore
