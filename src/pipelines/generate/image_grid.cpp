#include "pipelines/generate/image_grid.h"

#include <ATen/ops/zeros.h>

#include <cstring>

#include "base/error.h"
#include "base/text.h"

namespace gan::generate {

ImageGrid::ImageGrid(const Grid& grid, const weights::PictureShape& cell)
    : grid_(grid), pixels_(at::zeros({grid.rows * cell.height, grid.columns * cell.width, cell.channels}, at::kByte)) {
  if (cell.channels % 2 == 0) pixels_.select(2, -1).fill_(255);
}

void ImageGrid::check_size(const std::filesystem::path& output, const Grid& grid, const weights::PictureShape& cell) {
  // The PNG encoder counts bytes in an int.
  constexpr int64_t kMostPixels = 200'000'000;
  const int64_t most = kMostPixels / (cell.width * cell.height);
  if (grid.columns > most / grid.rows) {
    throw UserError(concat(output.string(), ": ", grid.columns, "x", grid.rows, " pictures of ", cell.width, "x",
                           cell.height, " are too many for one sheet. Take at most ", most, ", or make them smaller."));
  }
}

void ImageGrid::paste(int64_t cell, const at::Tensor& picture) {
  const int64_t height = picture.size(0), row_bytes = picture.size(1) * picture.size(2);
  uint8_t* const corner = pixels_.data_ptr<uint8_t>() + cell / grid_.columns * height * pixels_.stride(0) +
                          cell % grid_.columns * row_bytes;
  for (int64_t y = 0; y < height; ++y) {
    std::memcpy(corner + y * pixels_.stride(0), picture.const_data_ptr<uint8_t>() + y * row_bytes, row_bytes);
  }
}

}  // namespace gan::generate
