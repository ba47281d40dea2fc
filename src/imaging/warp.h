#pragma once

#include "imaging/pixels.h"

namespace gan::imaging {

/// Warps `source` by `move`, and returns `region` of the result. It samples bilinearly, at positions rounded to 1/32
/// pixel as in OpenCV's warpAffine. Outside the source lies `border`, a value for each channel, or zeros if that is
/// empty.
/// The cost is that of the region, and of the part of the source that it shows.
at::Tensor warp(const at::Tensor& source, const Similarity& move, const Region& region,
                at::ArrayRef<float> border = {});

}  // namespace gan::imaging
