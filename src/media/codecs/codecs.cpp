#include "media/codecs/codecs.h"

#include <algorithm>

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
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  // A fuzzer would spend its time and its memory on filling large pictures.
  if (std::max(width, height) > 512) throw CodecError("this is too large to fuzz.");
#endif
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

bool is_small_loss(int lost_rows, int block, int height) {
  return lost_rows <= std::min(std::max(block, height / 50), height / 4);
}

void warn_of_missing_end(Decoded& decoded, std::string_view format, int lost_rows) {
  decoded.warnings.push_back(lost_rows == 0
                                 ? concat("this ", format, " has no end marker, but all its rows are there.")
                                 : concat("this ", format, " lacks its last bytes. Look for damage in its last ",
                                          counted(lost_rows, "row"), ", or copy it again."));
}

void warn_of_animation(Decoded& decoded, std::string_view format) {
  decoded.warnings.push_back(concat("this ", format, " is animated. Only its first picture is read. For every frame, ",
                                    "make a video of it with ffmpeg."));
}

}  // namespace gan::media
