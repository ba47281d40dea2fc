#include "media/file_kind.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace gan::media {
namespace {

constexpr std::string_view kPictures =
    ".jpg .jpeg .jpe .jfif .mpo .png .apng .webp .tif .tiff .bmp .dib .heic .heif .hif .avif .gif .jxl .jp2 .j2k .jpf "
    ".jpx .psd .psb .xcf .exr .tga .pcx .pbm .pgm .ppm .pnm";
constexpr std::string_view kCameraRaws =
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf .raw .rw2 .rwl "
    ".sr2 .srf .srw .x3f";
constexpr std::string_view kVideos =
    ".mp4 .m4v .mov .avi .mkv .webm .mpg .mpeg .vob .ts .mts .m2ts .wmv .asf .flv .3gp .3g2 .ogv .dv .mxf .y4m";

bool has_extension(const std::filesystem::path& path, std::string_view extensions) {
  return std::ranges::count(split(extensions, ' '), lowercase(path.extension())) > 0;
}

}  // namespace

FileKind kind_by_name(const std::filesystem::path& path) {
  if (has_extension(path, kPictures) || is_camera_raw_by_name(path)) return FileKind::kPicture;
  return has_extension(path, kVideos) ? FileKind::kVideo : FileKind::kOther;
}

bool is_camera_raw_by_name(const std::filesystem::path& path) { return has_extension(path, kCameraRaws); }

}  // namespace gan::media
