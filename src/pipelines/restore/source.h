#pragma once

#include "imaging/pixels.h"
#include "pipelines/restore/outcome.h"
#include "pipelines/restore/settings.h"

namespace gan::pipelines::restore {

/// An input on the device. It makes results with its own depth, alpha and metadata.
class Source {
 public:
  Source(media::Picture picture, at::Device device);

  imaging::Size size() const { return imaging::size_of(pixels_); }

  /// Three channels without alpha, in its own depth.
  at::Tensor rgb() const;
  /// The same in bytes, as the networks see it.
  at::Tensor rgb_bytes() const;
  /// Its alpha from 0 to 1, which is a single 1 if it has none.
  at::Tensor opacity() const;

  /// A resized copy to work on. A gray picture stays gray unless `in_colour`.
  at::Tensor canvas(imaging::Size size, bool in_colour) const;

  /// Puts a canvas in `outcome`, and beside the input if `compare`. Both keep the input's size in print.
  void give(const at::Tensor& canvas, bool compare, Outcome& outcome) const;

  /// A face as a picture, in the input's colour profile.
  media::Picture face_picture(const at::Tensor& face) const;

 private:
  at::Tensor pixels_;
  media::Metadata metadata_;
};

/// A view of a canvas without its alpha.
at::Tensor colours_of(const at::Tensor& canvas);

/// An RGB picture with the channels and the depth of `colours`.
at::Tensor fitted_to(const at::Tensor& colours, const at::Tensor& rgb);

}  // namespace gan::pipelines::restore
