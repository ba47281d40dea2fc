#pragma once

#include <ATen/core/Tensor.h>

#include "pipelines/generate/job.h"
#include "weights/model.h"

namespace gan::generate {

/// Pictures side by side, in row-major order. A cell that gets none is black.
class ImageGrid {
 public:
  ImageGrid(const Grid& grid, const weights::PictureShape& cell);

  /// Throws a UserError that names `output` if such a sheet would be too large.
  static void check_size(const std::filesystem::path& output, const Grid& grid, const weights::PictureShape& cell);

  void paste(int64_t cell, const at::Tensor& picture);
  const at::Tensor& pixels() const { return pixels_; }

 private:
  Grid grid_;
  at::Tensor pixels_;
};

}  // namespace gan::generate
