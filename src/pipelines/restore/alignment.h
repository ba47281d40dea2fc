// From a photo to the 512x512 crops that the network takes.
#pragma once

#include <optional>

#include "imaging/pixels.h"
#include "pipelines/restore/restored_image.h"
#include "pipelines/restore/settings.h"

namespace gan::restore {

/// The factor that brings a picture's shorter side to `side`. A strip longer than 16 to 1 is enlarged only until it has
/// the area of 16 such squares, so that its cost stays in proportion to its pixels.
double scale_to_side(imaging::Size size, int64_t side);

/// The picture that faces are found in and cut from: the photo after `quarter_turns` anticlockwise, and enlarged if a
/// side is under `least_side`.
struct WorkingPicture {
  explicit WorkingPicture(const at::Tensor& photo, int quarter_turns = 0, int64_t least_side = kFaceSize.width);

  /// The move that takes what was detected in it to the photo.
  imaging::Similarity to_photo() const;

  bool can_hold_a_face;  ///< one that is too thin for that is not enlarged
  int turn;
  double enlargement = 1;
  at::Tensor original, pixels;  ///< one tensor, unless it was turned or enlarged
};

/// A face in a working picture, and the move that takes it to its place in a crop.
struct AlignedDetection {
  Detection found;
  imaging::Similarity to_crop;
};

/// The move that takes a face with these landmarks to its place in a crop.
std::optional<imaging::Similarity> alignment(const imaging::FivePoints& landmarks);

at::Tensor cut_crop(const at::Tensor& picture, const imaging::Similarity& to_crop);

}  // namespace gan::restore
