#pragma once

#include "pipelines/restore/networks.h"

namespace gan::restore {

/// Enlarges an RGB picture of 8 or 16 bits by `factor`: the network doubles it, and it is then resized if need be.
/// `tile` is the side of the pieces that the network gets, apart from their margins; with 0 it gets the whole.
at::Tensor upsample(const Networks& networks, const at::Tensor& picture, int64_t factor, int64_t tile);

}  // namespace gan::restore
