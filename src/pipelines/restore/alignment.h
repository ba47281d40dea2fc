// From a photo to the 512x512 crops that the network takes.
#pragma once

#include <optional>

#include "imaging/pixels.h"

namespace gan::restore {

/// The factor that brings a picture's shorter side to `side`. A strip longer than 16 to 1 is enlarged only until it has
/// the area of 16 such squares, so that its cost stays in proportion to its pixels.
double scale_to_side(imaging::Size size, int64_t side);

/// The picture that faces are found in and cut from: the photo, enlarged if a side is under 512.
struct WorkingPicture {
  explicit WorkingPicture(const at::Tensor& photo);

  bool can_hold_a_face;  ///< one that is too thin for that is not enlarged
  double enlargement = 1;
  at::Tensor original, pixels;  ///< one tensor, unless it was enlarged
};

/// The move that takes a face with these landmarks to its place in a crop.
std::optional<imaging::Similarity> alignment(const imaging::FivePoints& landmarks);

at::Tensor cut_crop(const at::Tensor& picture, const imaging::Similarity& to_crop);

}  // namespace gan::restore
