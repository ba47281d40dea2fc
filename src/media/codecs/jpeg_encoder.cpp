#include <cmath>
#include <cstdlib>

#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/iptc.h"
#include "media/codecs/jpeg_common.h"
#include "media/codecs/metadata.h"
#include "media/codecs/xmp.h"

namespace gan::media {
namespace {

struct Segment {
  int marker;
  std::string data;
};

std::vector<Segment> segments_of(const Metadata& metadata) {
  std::vector<Segment> segments;
  if (const std::string exif = make_exif(metadata).bytes(kMostExifInJpeg); !exif.empty()) {
    segments.push_back({kApp1, concat(kExifPrefix, exif)});
  }
  for (std::string& data : xmp_as_segments(metadata.xmp)) segments.push_back({kApp1, std::move(data)});
  constexpr size_t kPartBytes = 65500;
  const std::string resource = metadata.iptc.empty() ? "" : as_photoshop_resource(metadata.iptc);
  for (size_t at = 0; at < resource.size(); at += kPartBytes) {
    segments.push_back({kApp13, concat(kPhotoshopPrefix, resource.substr(at, kPartBytes))});
  }
  return segments;
}

class Encoder {
 public:
  Encoder() { info_.err = &errors_; }
  ~Encoder() {
    // After an error, file_ may be a block that libjpeg has outgrown and freed. This brings it up to date.
    if (info_.dest != nullptr) info_.dest->term_destination(&info_);
    jpeg_destroy_compress(&info_);
    std::free(file_);
  }

  std::string encode(const Picture& picture, const Metadata& metadata, int quality) {
    const std::vector<Segment> segments = segments_of(metadata);
    const auto bytes = [](const std::string& text) { return reinterpret_cast<const JOCTET*>(text.data()); };
    const bool succeeded = errors_.trap.run([&] {
      configure(picture, metadata.density, quality);
      jpeg_start_compress(&info_, TRUE);
      for (const auto& [marker, data] : segments) jpeg_write_marker(&info_, marker, bytes(data), data.size());
      if (!metadata.profile.empty()) jpeg_write_icc_profile(&info_, bytes(metadata.profile), metadata.profile.size());
      for (int y = 0; y < picture.height; ++y) {
        auto* row = const_cast<JSAMPROW>(picture.row(y));
        jpeg_write_scanlines(&info_, &row, 1);
      }
      jpeg_finish_compress(&info_);
    });
    if (!succeeded) fail_encoding("JPEG", errors_.trap.message());
    return {reinterpret_cast<const char*>(file_), size_};
  }

 private:
  void configure(const Picture& picture, const std::optional<Density>& density, int quality) {
    jpeg_create_compress(&info_);
    jpeg_mem_dest(&info_, &file_, &size_);
    info_.image_width = picture.width;
    info_.image_height = picture.height;
    info_.input_components = picture.channels;
    info_.in_color_space = picture.is_gray() ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&info_);
    jpeg_set_quality(&info_, quality, TRUE);
    info_.comp_info[0].h_samp_factor = info_.comp_info[0].v_samp_factor = 1;  // Colour at full resolution.
    // JFIF holds only whole numbers. Any other density is in the EXIF alone.
    const auto fits = [](double value) { return value <= 0xFFFF && value == std::round(value); };
    if (density && fits(density->x) && fits(density->y)) {
      info_.density_unit = kJfifInch;
      info_.X_density = static_cast<UINT16>(density->x);
      info_.Y_density = static_cast<UINT16>(density->y);
    }
  }

  JpegErrors errors_;
  jpeg_compress_struct info_{};
  unsigned char* file_ = nullptr;
  unsigned long size_ = 0;
};

}  // namespace

std::string encode_jpeg(const Picture& picture, const Metadata& metadata, int quality) {
  return Encoder().encode(picture, metadata, quality);
}

}  // namespace gan::media
