#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "pipelines/restore/restored_image.h"

namespace gan::restore {

/// A copy of an RGB photo, on the host, with each face's box in green and its number at the box's corner. The numbers
/// can be read once the photo has been given `turn` quarter turns anticlockwise.
at::Tensor numbered_photo(const at::Tensor& photo, const std::vector<Detection>& faces, int turn);

}  // namespace gan::restore
