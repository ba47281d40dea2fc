#include "media/encode_picture.h"

#include <algorithm>
#include <climits>
#include <functional>
#include <stdexcept>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/metadata.h"
#include "media/codecs/samples.h"
#include "media/embedded_provenance.h"

namespace gan::media {
namespace {

constexpr int kJpegQuality = 95;

struct Traits {
  std::string_view name, extension;
  bool alpha, sixteen_bits, gray;
  int longest_side;
};

const Traits& traits_of(Format format) {
  static constexpr Traits kInOrderOfFormat[] = {
      {"PNG", ".png", true, true, true, INT_MAX},
      {"JPEG", ".jpg", false, false, true, 65500},
      {"WebP", ".webp", true, false, false, 16383},
      {"TIFF", ".tiff", true, true, true, INT_MAX},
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

void warn_of_metadata_left_out(const std::filesystem::path& path, const Metadata& metadata, Format format) {
  const auto warn = [&](std::string_view loss) {
    log::warning(concat(path.string(), ": ", loss, " Use --format png to keep it."));
  };
  if (format == Format::kWebp && !metadata.iptc.empty()) warn("WebP has no place for the photo's IPTC.");
  if (format == Format::kJpeg && make_exif(metadata).bytes().size() > kMostExifInJpeg) {
    warn("the photo's EXIF is too long for a JPEG, so its largest tags are left out.");
  }
}

std::string encode(const Picture& picture, Format format, std::optional<int> quality) {
  const Traits& traits = traits_of(format);
  const auto encode_held = [&](const Picture& held) {
    const Metadata metadata = valid_metadata(picture.metadata, held);
    if (format == Format::kJpeg) return encode_jpeg(held, metadata, quality.value_or(kJpegQuality));
    if (format == Format::kWebp) return encode_webp(held, metadata, quality);
    return format == Format::kPng ? encode_png(held, metadata) : encode_tiff(held, metadata);
  };
  const bool fits = (traits.alpha || !picture.has_alpha()) && (traits.sixteen_bits || picture.depth == 8) &&
                    (traits.gray || !picture.is_gray());
  return fits ? encode_held(picture) : encode_held(to_eight_bits(picture, traits.alpha, traits.gray));
}

std::string with_provenance(const std::filesystem::path& path, Format format, std::string_view provenance,
                            const std::function<std::string()>& encoded) {
  try {
    std::string file = encoded();
    if (!provenance.empty()) embed_provenance(file, format, provenance);
    return file;
  } catch (const CodecError& error) {
    throw UserError(concat(path.string(), ": ", error.what()));
  }
}

}  // namespace

std::string_view extension(Format format) { return traits_of(format).extension; }

bool quality_counts(Format format, std::optional<int> quality) {
  return quality && (format == Format::kWebp || (format == Format::kJpeg && quality != kJpegQuality));
}

void check_size(const std::filesystem::path& path, int64_t width, int64_t height, Format format) {
  const Traits& traits = traits_of(format);
  if (std::max(width, height) <= traits.longest_side) return;
  throw UserError(concat(path.string(), ": the picture is ", width, "x", height, ", but ", traits.name,
                         " holds at most ", traits.longest_side, " pixels a side. Use --format png."));
}

std::string encode_picture(const std::filesystem::path& path, const Picture& picture, Format format,
                           std::string_view provenance, std::optional<int> quality) {
  check_fields(picture);
  check_size(path, picture.width, picture.height, format);
  warn_of_metadata_left_out(path, picture.metadata, format);
  return with_provenance(path, format, provenance, [&] { return encode(picture, format, quality); });
}

std::string encode_picture(const std::filesystem::path& path, const PictureView& picture, Format format,
                           std::string_view provenance, std::optional<int> quality) {
  check_size(path, picture.width, picture.height, format);
  return with_provenance(path, format, provenance, [&] {
    return format == Format::kPng ? encode_png(picture) : encode(picture.copy(), format, quality);
  });
}

}  // namespace gan::media
