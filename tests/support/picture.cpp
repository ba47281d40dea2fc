#include "tests/support/picture.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>

#include "base/text.h"

namespace gan::test {
namespace {

struct CloseFile {
  void operator()(FILE* file) const { std::fclose(file); }
};

[[noreturn]] void throw_png_error(png_struct* /*png*/, const char* message) { throw std::runtime_error(message); }

struct Decoder {
  png_struct* png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_png_error, nullptr);
  png_info* info = png_create_info_struct(png);

  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
};

}  // namespace

Picture read_png(const std::filesystem::path& path) {
  const std::unique_ptr<FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file) throw std::runtime_error("cannot open " + path.string());
  const Decoder decoder;
  const auto& [png, info] = decoder;
  png_init_io(png, file.get());
  png_read_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  if (png_get_bit_depth(png, info) != 8 || png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) {
    throw std::runtime_error(path.string() + " has a palette, or is not 8 bits deep");
  }

  Picture picture{static_cast<int>(png_get_image_width(png, info)),
                  static_cast<int>(png_get_image_height(png, info)),
                  png_get_channels(png, info),
                  {}};
  for (const uint8_t* row : std::span(png_get_rows(png, info), picture.height)) {
    picture.pixels.insert(picture.pixels.end(), row, row + png_get_rowbytes(png, info));
  }
  return picture;
}

Difference compare(std::span<const uint8_t> a, std::span<const uint8_t> b) {
  if (a.size() != b.size() || a.empty()) {
    throw std::invalid_argument(concat("cannot compare ", a.size(), " bytes with ", b.size()));
  }
  int worst = 0;
  double squares = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const int difference = std::abs(a[i] - b[i]);
    worst = std::max(worst, difference);
    squares += difference * difference;
  }
  return {worst, 10 * std::log10(255.0 * 255.0 * static_cast<double>(a.size()) / squares)};
}

}  // namespace gan::test
