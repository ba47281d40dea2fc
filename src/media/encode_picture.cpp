#include "media/encode_picture.h"

#include <algorithm>
#include <climits>
#include <functional>
#include <stdexcept>

#include "base/error.h"
#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/metadata.h"
#include "media/codecs/samples.h"
#include "media/note.h"

namespace gan::media {
namespace {

struct Traits {
  std::string_view name, extension;
  bool alpha, sixteen_bits, gray;
  int longest_side;
  std::string (*encode)(const Picture&, const Metadata&);
};

const Traits& traits_of(Format format) {
  static constexpr Traits kInOrderOfFormat[] = {
      {"PNG", ".png", true, true, true, INT_MAX, encode_png},
      {"JPEG", ".jpg", false, false, true, 65500, encode_jpeg},
      {"WebP", ".webp", true, false, false, 16383, encode_webp},
      {"TIFF", ".tiff", true, true, true, INT_MAX, encode_tiff},
  };
  return kInOrderOfFormat[static_cast<int>(format)];
}

void check_fields(const Picture& picture) {
  if (picture.width < 1 || picture.height < 1 || picture.channels < 1 || picture.channels > 4 ||
      (picture.depth != 8 && picture.depth != 16) || picture.samples.size() != picture.row_bytes() * picture.height) {
    throw std::invalid_argument(concat(picture.samples.size(), " bytes are no picture of ", picture.width, "x",
                                       picture.height, " with ", picture.channels, " channels of ", picture.depth,
                                       " bits"));
  }
}

std::string encode(const Picture& picture, const Traits& traits) {
  const auto encode_held = [&](const Picture& held) {
    return traits.encode(held, valid_metadata(picture.metadata, held));
  };
  const bool fits = (traits.alpha || !picture.has_alpha()) && (traits.sixteen_bits || picture.depth == 8) &&
                    (traits.gray || !picture.is_gray());
  return fits ? encode_held(picture) : encode_held(to_eight_bits(picture, traits.alpha, traits.gray));
}

std::string with_note(const std::filesystem::path& path, Format format, std::string_view note,
                      const std::function<std::string()>& encoded) {
  try {
    std::string file = encoded();
    if (!note.empty()) add_note(file, format, note);
    return file;
  } catch (const CodecError& error) {
    throw UserError(concat(path.string(), ": ", error.what()));
  }
}

}  // namespace

std::string_view extension(Format format) { return traits_of(format).extension; }

void check_size(const std::filesystem::path& path, int64_t width, int64_t height, Format format) {
  const Traits& traits = traits_of(format);
  if (std::max(width, height) <= traits.longest_side) return;
  throw UserError(concat(path.string(), ": the picture is ", width, "x", height, ", but ", traits.name,
                         " holds at most ", traits.longest_side, " pixels a side. Use --format png."));
}

std::string encode_picture(const std::filesystem::path& path, const Picture& picture, Format format,
                           std::string_view note) {
  check_fields(picture);
  check_size(path, picture.width, picture.height, format);
  return with_note(path, format, note, [&] { return encode(picture, traits_of(format)); });
}

std::string encode_picture(const std::filesystem::path& path, const PictureView& picture, Format format,
                           std::string_view note) {
  check_size(path, picture.width, picture.height, format);
  return with_note(path, format, note, [&] {
    return format == Format::kPng ? encode_png(picture) : encode(picture.copy(), traits_of(format));
  });
}

}  // namespace gan::media
