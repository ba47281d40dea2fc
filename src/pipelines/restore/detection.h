// From the detector's anchors to faces.
#pragma once

#include <vector>

#include "pipelines/restore/networks.h"

namespace gan::restore {

inline constexpr int64_t kMostPixelsUntiled = int64_t{2048} * 2048;

/// Finds the faces in an RGB picture at its own size, by descending score, without those that overlap a better one.
/// After them come the best few candidates that are too faint for the threshold. A picture of more than `most_pixels`
/// goes through the network in overlapping tiles, which bounds the memory.
std::vector<Detection> detect(const Networks& networks, const at::Tensor& picture, double threshold,
                              int64_t most_pixels = kMostPixelsUntiled);

}  // namespace gan::restore
