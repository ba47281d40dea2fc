#pragma once

#include <vector>

#include "pipelines/restore/networks.h"

namespace gan::restore {

/// Enlarges RGB pictures of 8 or 16 bits by `factor`: the network doubles them, and they are then resized if need be.
/// `tile` is the side of the pieces that the network gets, apart from their margins; with 0 it gets each picture whole.
/// With a batch above 1, several pieces go through the network at once, which changes only the rounding. If they do not
/// fit in memory, they go one at a time.
std::vector<at::Tensor> upsample(const Networks& networks, const std::vector<at::Tensor>& pictures, int64_t factor,
                                 int64_t tile);

inline at::Tensor upsample(const Networks& networks, const at::Tensor& picture, int64_t factor, int64_t tile) {
  return upsample(networks, std::vector{picture}, factor, tile).front();
}

}  // namespace gan::restore
