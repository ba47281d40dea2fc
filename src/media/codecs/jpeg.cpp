#include <cmath>
#include <cstdio>  // jpeglib.h needs FILE.
#include <cstdlib>

// clang-format off: jerror.h reads jpeglib.h's settings.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/error_trap.h"
#include "media/codecs/metadata.h"
#include "media/codecs/samples.h"

namespace gan::media {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;
constexpr int kProfileMarker = JPEG_APP0 + 2;
enum Unit : uint8_t { kInch = 1, kCentimetre = 2 };

/// libjpeg only warns of most damage, and paints the rest gray. Here that is an error.
struct Errors : jpeg_error_mgr {
  Errors() {
    jpeg_std_error(this);
    error_exit = stop;
    emit_message = [](j_common_ptr info, int level) {
      if (level < 0 && !static_cast<Errors*>(info->err)->tolerates_warning()) stop(info);
    };
  }

  static void stop(j_common_ptr info) {
    char message[JMSG_LENGTH_MAX];
    info->err->format_message(info, message);
    static_cast<Errors*>(info->err)->trap.spring(message);
  }

  bool tolerates_warning() {
    switch (msg_code) {
      case JWRN_EXTRANEOUS_DATA:
        has_stray_bytes = true;
        return true;
      case JWRN_JPEG_EOF:
        return end_marker_is_optional;
      case JWRN_ADOBE_XFORM:
      case JWRN_BOGUS_ICC:
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL:  // Some phones write this.
        return true;
      default:
        return false;
    }
  }

  ErrorTrap trap;
  bool has_stray_bytes = false;
  bool end_marker_is_optional = false;
};

class Decoder {
 public:
  Decoder() { info_.err = &errors_; }
  ~Decoder() {
    jpeg_destroy_decompress(&info_);
    std::free(profile_);
  }

  Decoded decode(std::string_view file) {
    const bool succeeded = errors_.trap.run([&] {
      read_header(file);
      read_rows();
    });
    if (!succeeded) {
      if (errors_.msg_code == JERR_BAD_PRECISION) refuse_precision();
      if (errors_.msg_code == JERR_SOF_UNSUPPORTED) fail_unsupported("a lossless or hierarchical JPEG");
      fail_damaged("JPEG", errors_.trap.message());
    }
    // Adobe's programs, which make nearly every CMYK JPEG, store it inverted.
    if (decoded_.picture.channels == 4) cmyk_to_rgb(decoded_.picture, /*inverted=*/true);
    // Stray bytes are padding in some cameras' files, but a corrupted byte can cause them too.
    if (errors_.has_stray_bytes) decoded_.warning = "this JPEG has stray bytes. Look at the result for damage.";
    return std::move(decoded_);
  }

 private:
  [[noreturn]] void refuse_precision() const { fail_unsupported(concat("a ", info_.data_precision, "-bit JPEG")); }

  void read_header(std::string_view file) {
    jpeg_create_decompress(&info_);
    jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    for (const int marker : {kExifMarker, kProfileMarker}) jpeg_save_markers(&info_, marker, 0xFFFF);
    jpeg_read_header(&info_, TRUE);
    if (info_.data_precision != 8) refuse_precision();
    if (info_.out_color_space == JCS_UNKNOWN) fail_unsupported("a JPEG that is not gray, RGB or CMYK");

    decoded_.picture = blank_picture(info_.image_width, info_.image_height, info_.num_components, 8);
    read_metadata();
    errors_.has_stray_bytes = false;  // Stray bytes between headers are harmless.
    // In a single Huffman scan, libjpeg has another warning for pixels that are missing.
    errors_.end_marker_is_optional = info_.arith_code == FALSE && jpeg_has_multiple_scans(&info_) == FALSE;
  }

  void read_metadata() {
    Metadata& metadata = decoded_.picture.metadata;
    if (unsigned size = 0; jpeg_read_icc_profile(&info_, &profile_, &size) != FALSE) {
      metadata.profile.assign(reinterpret_cast<const char*>(profile_), size);
    }
    if (info_.density_unit == kInch || info_.density_unit == kCentimetre) {
      const double scale = info_.density_unit == kInch ? 1 : 2.54;
      metadata.density = Density{info_.X_density * scale, info_.Y_density * scale};
    }
    for (jpeg_saved_marker_ptr marker = info_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (marker->marker == kExifMarker && data.starts_with(kExifPrefix)) {
        read_exif(data, decoded_);
        break;
      }
    }
  }

  void read_rows() {
    jpeg_start_decompress(&info_);
    while (info_.output_scanline < info_.output_height) {
      JSAMPROW row = decoded_.picture.row(info_.output_scanline);
      jpeg_read_scanlines(&info_, &row, 1);
    }
    jpeg_finish_decompress(&info_);
  }

  Errors errors_;
  jpeg_decompress_struct info_{};
  JOCTET* profile_ = nullptr;
  Decoded decoded_;
};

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
    std::string exif = make_exif(metadata);
    if (!exif.empty()) exif.insert(0, kExifPrefix);
    const auto bytes = [](const std::string& text) { return reinterpret_cast<const JOCTET*>(text.data()); };
    const bool succeeded = errors_.trap.run([&] {
      configure(picture, metadata.density, quality);
      jpeg_start_compress(&info_, TRUE);
      if (!exif.empty()) jpeg_write_marker(&info_, kExifMarker, bytes(exif), exif.size());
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
      info_.density_unit = kInch;
      info_.X_density = static_cast<UINT16>(density->x);
      info_.Y_density = static_cast<UINT16>(density->y);
    }
  }

  Errors errors_;
  jpeg_compress_struct info_{};
  unsigned char* file_ = nullptr;
  unsigned long size_ = 0;
};

}  // namespace

Decoded decode_jpeg(std::string_view file) { return Decoder().decode(file); }

std::string encode_jpeg(const Picture& picture, const Metadata& metadata, int quality) {
  return Encoder().encode(picture, metadata, quality);
}

}  // namespace gan::media
