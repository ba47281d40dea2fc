#pragma once

#include "pipelines/generate/job.h"
#include "pipelines/generate/renderer.h"

namespace gan::pipelines {

/// Pictures side by side, in row-major order. A cell that gets none is black.
class Sheet {
 public:
  Sheet(const Grid& grid, const weights::PictureShape& cell);

  /// Throws a UserError that names `output` if such a sheet would be too large.
  static void check_size(const std::filesystem::path& output, const Grid& grid, const weights::PictureShape& cell);

  void paste(int64_t cell, const Rendered& picture);
  Rendered picture() const { return {pixels_}; }

 private:
  Grid grid_;
  at::Tensor pixels_;
};

}  // namespace gan::pipelines
