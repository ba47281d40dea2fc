// From the detector's anchors to faces.
#pragma once

#include <vector>

#include "pipelines/restore/networks.h"

namespace gan::restore {

/// Finds the faces in an RGB picture at its own size, by descending score, without those that overlap a better one. A
/// picture of more than `most_pixels` goes through the network in overlapping tiles, which bounds the memory.
std::vector<Detection> detect(const Networks& networks, const at::Tensor& picture, double threshold,
                              int64_t most_pixels = int64_t{2048} * 2048);

/// Brings the picture to the settings' detection size, and gives the faces that they ask for, in its own pixels.
std::vector<Detection> find_faces(const Networks& networks, const at::Tensor& picture, const Settings& settings);

}  // namespace gan::restore
