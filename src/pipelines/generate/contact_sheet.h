#pragma once

#include "pipelines/generate/image_grid.h"

namespace gan::generate {

/// A grid whose cells may be thumbnails, and may have labels.
class ContactSheet {
 public:
  ContactSheet(const Grid& grid, const CellStyle& style, const weights::PictureShape& picture)
      : labels_(style.labels), cell_(cell_shape(style, picture)), grid_(grid, cell_) {}

  static weights::PictureShape cell_shape(const CellStyle& style, const weights::PictureShape& picture);

  /// Takes a picture of any size, on any device.
  void paste(int64_t cell, const at::Tensor& picture, const std::vector<std::string>& label);
  const at::Tensor& pixels() const { return grid_.pixels(); }

 private:
  bool labels_;
  weights::PictureShape cell_;
  ImageGrid grid_;
};

/// What tells a picture from its neighbours, in the words of the flags that make it.
std::vector<std::string> label_of(const jobs::Output& output);

/// A grid of about as many columns as rows. Where each seed has a `run` of pictures, no run is broken if that can be.
Grid grid_for(int64_t pictures, int64_t run);

}  // namespace gan::generate
