// The two families of Real-ESRGAN, whose sizes vary from file to file.
#pragma once

#include <cstdint>

#include "checkpoint/array.h"
#include "weights/fixed/networks.h"

namespace gan::weights {

namespace rrdbnet {

inline constexpr int kBlocksInGroup = 3;
inline constexpr int kConvsInBlock = 5;

}  // namespace rrdbnet

struct UpscalerPlan {
  int64_t scale;
  int64_t depth;       ///< an RRDB network's groups, or a compact one's convolutions between its first and its last
  int64_t width = 64;  ///< the channels of the trunk

  /// The side of the cells of pixels that an RRDB network folds into channels. Its head always enlarges by 4.
  int64_t fold() const { return 4 / scale; }
};

/// Reads the plan from the tensors' names and shapes, which need not have been checked. What they do not say is as in
/// the network's official file.
UpscalerPlan upscaler_plan(FixedNetwork network, const checkpoint::Arrays& tensors);

}  // namespace gan::weights
