// The host's side of the kernels that sum over a map's pixels.
#pragma once

#include <algorithm>

#include "ops/detail/conv_arguments.h"
#include "ops/detail/gradient_problems.h"

namespace gan::ops::detail {

/// Whether a map is as ops/detail/gradient_problems.h asks.
inline bool suits_gradient_kernels(const at::Tensor& map) {
  constexpr int64_t kLargestGridSide = 65535;
  const int64_t pixel_bytes = map.size(1) * map.element_size();
  return (map.scalar_type() == at::kHalf || map.scalar_type() == at::kFloat) && is_channels_last(map) &&
         pixel_bytes % 16 == 0 && pixel_bytes <= 16 * kMostGradientPacks && map.size(0) <= kLargestGridSide &&
         reinterpret_cast<uintptr_t>(address_of(map)) % 16 == 0;
}

/// The blocks among which each sample's pixels are shared. Together they fill a card, and none gets under 16 KiB.
inline int parts_for(const at::Tensor& map) {
  constexpr int64_t kEnoughBlocks = 1024, kLeastBytes = 16 << 10;
  const int64_t samples = map.size(0);
  const auto bytes = static_cast<int64_t>(map.nbytes()) / samples;
  return static_cast<int>(std::max<int64_t>(std::min(bytes / kLeastBytes, kEnoughBlocks / samples), 1));
}

}  // namespace gan::ops::detail
