#pragma once

#include "imaging/pixels.h"
#include "pipelines/restore/restored_image.h"
#include "pipelines/restore/settings.h"

namespace gan::restore {

/// An input on the device. It makes results with its own depth, alpha and metadata.
class Source {
 public:
  Source(media::Picture picture, at::Device device);

  const at::Tensor& pixels() const { return pixels_; }
  imaging::Size size() const { return imaging::size_of(pixels_); }

  /// The picture as three channels without alpha, in its own depth.
  at::Tensor rgb() const;
  /// The three channels in bytes, as the networks see it.
  at::Tensor rgb_bytes() const;
  /// Its alpha from 0 to 1, which is a single 1 if it has none.
  at::Tensor opacity() const;

  /// A resized copy to work on. A gray picture stays gray unless `in_colour`.
  at::Tensor canvas(imaging::Size size, bool in_colour) const;

  /// Puts the canvases in `made`, and all beside the input if `compare`. They keep the input's size in print.
  void give(std::vector<at::Tensor> canvases, bool compare, RestoredImage& made) const;

  /// A face as a picture, in the input's colour profile.
  media::Picture face_picture(const at::Tensor& face) const;

 private:
  at::Tensor pixels_;
  media::Metadata metadata_;
};

/// A view of a canvas without its alpha.
at::Tensor colours_of(const at::Tensor& canvas);

/// Converts an RGB picture to the channels and the depth of `colours`.
at::Tensor fitted_to(const at::Tensor& colours, const at::Tensor& rgb);

/// The picture that lies `share` of the way from `before` to `after`, in the type of `after`. Both have one white.
at::Tensor blended(const at::Tensor& before, const at::Tensor& after, double share);

}  // namespace gan::restore
