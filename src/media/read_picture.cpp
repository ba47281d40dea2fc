#include "media/read_picture.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/log.h"
#include "base/mapped_file.h"
#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/metadata.h"
#include "media/codecs/samples.h"
#include "media/file_kind.h"

namespace gan::media {
namespace {

using std::string_view_literals::operator""sv;

constexpr std::string_view kCameraRaw = "a camera's raw file";

struct Signature {
  size_t offset;
  std::string_view bytes, name;
};

constexpr Signature kUnreadable[] = {
    {4, "ftypcrx", kCameraRaw},
    {0, "II*\0\x10\0\0\0CR"sv, kCameraRaw},
    {0, "FUJIFILMCCD-RAW", kCameraRaw},
    {0, "\xFF\x0A", "a JPEG XL picture"},
    {4, "JXL \r\n", "a JPEG XL picture"},
    {4, "jP  \r\n", "a JPEG 2000 picture"},
    {0, "\xFF\x4F\xFF\x51", "a JPEG 2000 picture"},
    {0, "8BPS", "a Photoshop document"},
    {0, "gimp xcf", "a GIMP document"},
    {0, "%PDF", "a PDF"},
    {0, "\x76\x2F\x31\x01", "an OpenEXR picture"},
};

bool holds(std::string_view file, size_t offset, std::string_view bytes) {
  return file.size() >= offset && file.substr(offset).starts_with(bytes);
}

[[noreturn]] void fail_unknown(std::string_view file) {
  if (file.empty()) throw CodecError("this file is empty. Copy or download it again.");
  if (file.starts_with("version https://git-lfs")) {
    throw CodecError("this is a Git LFS pointer, not the picture. Run `git lfs pull`.");
  }
  const std::string_view head = file.substr(0, 1024);
  if (head.find("<svg") < head.find("<html")) fail_unsupported("an SVG drawing");
  if (holds(head, head.find_first_not_of("\xEF\xBB\xBF \t\r\n"), "<")) {
    throw CodecError("this is a web page, not a picture. Open it in a browser, and save the picture itself.");
  }
  if (holds(file, 4, "ftyp") || holds(file, 8, "AVI ") || file.starts_with("\x1A\x45\xDF\xA3")) {
    throw CodecError("this is a video, not a picture. Give it a video's extension, such as .mp4.");
  }
  throw CodecError(
      "this is not a JPEG, PNG, WebP, TIFF, BMP, HEIC, AVIF or GIF picture. Save it as a PNG or JPEG first.");
}

Decoded decode(std::string_view file, const std::filesystem::path& path) {
  if (file.starts_with("\xFF\xD8\xFF")) return decode_jpeg(file);
  if (file.starts_with("\x89PNG")) return decode_png(file);
  if (file.starts_with("RIFF") && holds(file, 8, "WEBP")) return decode_webp(file);
  if (file.starts_with("BM") && holds(file, 15, "\0\0\0"sv)) return decode_bmp(file);
  if (file.starts_with("GIF8")) return decode_gif(file);
  if (is_heif(file)) return decode_heif(file);
  for (const auto& [offset, bytes, name] : kUnreadable) {
    if (holds(file, offset, bytes)) fail_unsupported(name);
  }
  // Most raw files are TIFFs whose first page is a small preview.
  if (!file.empty() && is_camera_raw_by_name(path)) fail_unsupported(kCameraRaw);
  if (is_tiff(file)) return decode_tiff(file);
  fail_unknown(file);
}

}  // namespace

Picture read_picture(const std::filesystem::path& path, MetadataKept kept, std::vector<std::string>* warnings) {
  return read_mapped(path, [&](const Bytes& file) { return decode_picture(file.view, path, kept, warnings); });
}

Picture decode_picture(std::string_view file, const std::filesystem::path& name, MetadataKept kept,
                       std::vector<std::string>* warnings) {
  try {
    auto [stored, orientation, faults] = decode(file, name);
    for (const std::string& fault : faults) {
      warnings != nullptr ? warnings->push_back(fault) : log::warning(concat(name.string(), ": ", fault));
    }
    Metadata metadata = std::move(stored.metadata);
    read_dates(metadata);
    metadata = upright(keeping(std::move(metadata), kept), orientation);
    Picture picture = upright(std::move(stored), orientation);
    picture.metadata = valid_metadata(std::move(metadata), picture);
    return picture;
  } catch (const CodecError& error) {
    throw UserError(concat(name.string(), ": ", error.what()));
  }
}

Picture in_channels(Picture picture, int channels) {
  if (picture.depth == 8 && picture.channels == channels) return picture;
  Picture result{picture.width, picture.height, channels, 8, {}};
  picture = to_eight_bits(picture, result.has_alpha(), result.is_gray());
  if (picture.channels == channels) return picture;
  result.samples.resize(result.pixel_count() * channels, UINT8_MAX);
  for (size_t i = 0; i < result.pixel_count(); ++i) {
    const uint8_t* const from = &picture.samples[i * picture.channels];
    uint8_t* const to = &result.samples[i * channels];
    if (result.is_gray() && !picture.is_gray()) {
      to[0] = (19595 * from[0] + 38470 * from[1] + 7471 * from[2] + 0x8000) >> 16;  // ITU-R 601, as in Pillow
    } else {
      std::copy_n(from, result.is_gray() ? 1 : 3, to);
    }
    if (picture.has_alpha()) to[channels - 1] = from[picture.channels - 1];
  }
  return result;
}

}  // namespace gan::media
