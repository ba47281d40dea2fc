// From a user's picture to one of the generator's shape.
#pragma once

#include <filesystem>

#include "imaging/pixels.h"
#include "media/picture.h"
#include "pipelines/restore/networks.h"
#include "weights/model.h"

namespace gan::project {

/// A square that may be turned, in the pixels of a photo.
struct Square {
  imaging::Point centre;
  imaging::Point half;  ///< from the centre to the middle of its right side
};

/// The square in which FFHQ shows a face with these landmarks.
Square ffhq_square(const imaging::FivePoints& landmarks);

/// What the square shows of a photo, at `side` pixels. As in FFHQ, what lies past the photo's edges is its reflection,
/// blurred and fading to its median colour.
at::Tensor crop_square(at::Tensor photo, Square square, int64_t side);

/// Gives a picture as uint8 [H,W,C] of that shape, on the CPU: its middle or, with a `detector`, its largest face.
/// The work is done on `device`. Failures are UserErrors that name the `file`.
at::Tensor make_target(const media::Picture& picture, const std::filesystem::path& file,
                       const weights::PictureShape& shape, at::Device device, const restore::Networks* detector);

/// Does the same with the picture in a file.
at::Tensor read_target(const std::filesystem::path& file, const weights::PictureShape& shape, at::Device device,
                       const restore::Networks* detector);

}  // namespace gan::project
