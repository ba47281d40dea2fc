#include "media/codecs/codecs.h"

#include "base/text.h"

namespace gan::media {

void fail_damaged(std::string_view format, std::string_view detail) {
  throw CodecError(concat("this ", format, " is cut short or damaged (", detail, "). Copy or download it again."));
}

void fail_unsupported(std::string_view what) {
  throw CodecError(concat("this is ", what, ", which cannot be read. Save it as an ordinary PNG, JPEG or TIFF first."));
}

void fail_encoding(std::string_view format, std::string_view detail) {
  throw CodecError(concat("cannot encode it as ", format, " (", detail, "). Use --format png."));
}

void check_pixel_count(int64_t width, int64_t height) {
  if (width < 1 || height < 1) fail_damaged("file", concat("its size is given as ", width, "x", height));
  if (width > kMaxPixels / height) {
    throw CodecError(concat("at ", width, "x", height, ", this is over the limit of ", kMaxPixels / 1'000'000,
                            " megapixels. Scale it down, or cut it into parts."));
  }
}

Picture blank_picture(int64_t width, int64_t height, int channels, int depth) {
  check_pixel_count(width, height);
  return {static_cast<int>(width), static_cast<int>(height), channels, depth,
          std::vector<uint8_t>(width * height * channels * depth / 8)};
}

}  // namespace gan::media
