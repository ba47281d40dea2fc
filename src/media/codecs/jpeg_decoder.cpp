#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/colour.h"
#include "media/codecs/iptc.h"
#include "media/codecs/jpeg_common.h"
#include "media/codecs/metadata.h"
#include "media/codecs/xmp.h"

namespace gan::media {
namespace {

/// A download or a copy that was broken off can leave zeros in place of a file's end, and those decode as pixels.
std::string_view without_unwritten_end(std::string_view file) {
  constexpr size_t kSectorBytes = 512;
  const size_t written = file.find_last_not_of('\0') + 1;
  return file.size() - written >= kSectorBytes ? file.substr(0, written) : file;
}

class Decoder {
 public:
  Decoder() {
    info_.err = &errors_;
    info_.client_data = this;
    // libjpeg only warns of most damage, and paints the rest gray. Here that is an error.
    errors_.emit_message = [](j_common_ptr info, int level) {
      if (level < 0 && !static_cast<Decoder*>(info->client_data)->tolerates_warning()) JpegErrors::stop(info);
    };
  }
  ~Decoder() {
    jpeg_destroy_decompress(&info_);
    std::free(profile_);
  }

  Decoded decode(std::string_view file) {
    run([&] { read_header(without_unwritten_end(file)); });
    read_metadata();
    run([&] { read_rows(); });
    // Phones put their own data straight after a panorama's pixels, which libjpeg takes for markers.
    const bool has_end_marker = errors_.trap.run([&] { read_end(); }) && !ran_out_;
    if (!has_end_marker) {
      warn_of_missing_end(decoded_, "JPEG", lost_rows_);
    } else if (has_stray_bytes_) {
      // Stray bytes are padding in some cameras' files, but a corrupted byte can cause them too.
      decoded_.warnings.emplace_back("this JPEG has stray bytes. Look at the result for damage.");
    }
    // Adobe's programs, which make nearly every CMYK JPEG, store it inverted.
    if (decoded_.picture.channels == 4) cmyk_to_rgb(decoded_, /*inverted=*/true);
    return std::move(decoded_);
  }

 private:
  void run(const auto& steps) {
    if (errors_.trap.run(steps)) return;
    if (errors_.msg_code == JERR_BAD_PRECISION) refuse_precision();
    if (errors_.msg_code == JERR_SOF_UNSUPPORTED) fail_unsupported("a lossless or hierarchical JPEG");
    fail_damaged("JPEG", ran_out_ ? "it ends too soon" : errors_.trap.message());
  }

  [[noreturn]] void refuse_precision() const { fail_unsupported(concat("a ", info_.data_precision, "-bit JPEG")); }

  bool tolerates_warning() {
    switch (errors_.msg_code) {
      case JWRN_EXTRANEOUS_DATA:
        has_stray_bytes_ = true;
        return true;
      case JWRN_JPEG_EOF:
        // The Huffman decoder reads ahead, and has another warning for pixels that are missing.
        ran_out_ = true;
        return has_every_scan() && (info_.arith_code == FALSE || tolerates_losing_the_rest());
      case JWRN_HIT_MARKER:
      case JWRN_MUST_RESYNC:
        return ran_out_ && tolerates_losing_the_rest();
      case JWRN_ADOBE_XFORM:
      case JWRN_BOGUS_ICC:
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL:  // Some phones write this.
        return true;
      default:
        return false;
    }
  }

  bool tolerates_losing_the_rest() {
    constexpr int kTallestBlock = 16;
    const int height = decoded_.picture.height;
    const int rows = height - static_cast<int>(info_.input_iMCU_row) * info_.max_v_samp_factor * DCTSIZE;
    lost_rows_ = std::max(lost_rows_, rows);
    // The last scan of a progressive JPEG usually adds only the finest bit to rows that are there already.
    const bool only_refines = info_.progressive_mode != FALSE && info_.Ah != 0;
    return is_small_loss(lost_rows_, only_refines ? height : kTallestBlock, height);
  }

  /// Whether the scans that have begun hold every bit of every component.
  bool has_every_scan() const {
    if (decoded_.picture.samples.empty()) return false;
    for (int c = 0; c < info_.num_components; ++c) {
      if (info_.comp_info[c].quant_table == nullptr) return false;
      if (info_.progressive_mode != FALSE && std::ranges::count(info_.coef_bits[c], 0) < DCTSIZE2) return false;
    }
    return true;
  }

  void read_header(std::string_view file) {
    jpeg_create_decompress(&info_);
    jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    for (const int marker : {kApp1, kApp2, kApp13}) jpeg_save_markers(&info_, marker, 0xFFFF);
    jpeg_read_header(&info_, TRUE);
    if (info_.data_precision != 8) refuse_precision();
    if (info_.out_color_space == JCS_UNKNOWN) fail_unsupported("a JPEG that is not gray, RGB or CMYK");
    jpeg_read_icc_profile(&info_, &profile_, &profile_size_);

    decoded_.picture = blank_picture(info_.image_width, info_.image_height, info_.num_components, 8);
    has_stray_bytes_ = false;  // Stray bytes between headers are harmless.
  }

  void read_metadata() {
    Metadata& metadata = decoded_.picture.metadata;
    if (profile_ != nullptr) metadata.profile.assign(reinterpret_cast<const char*>(profile_), profile_size_);
    if (info_.density_unit == kJfifInch || info_.density_unit == kJfifCentimetre) {
      const double scale = info_.density_unit == kJfifInch ? 1 : 2.54;
      metadata.density = Density{info_.X_density * scale, info_.Y_density * scale};
    }
    std::vector<std::string_view> app1;
    std::string resources;
    for (jpeg_saved_marker_ptr marker = info_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (marker->marker == kApp1) app1.push_back(data);
      if (marker->marker == kApp13 && data.starts_with(kPhotoshopPrefix))
        resources += data.substr(kPhotoshopPrefix.size());
    }
    metadata.xmp = xmp_from_segments(app1);
    metadata.iptc = iptc_records(resources);
    const auto exif = std::ranges::find_if(app1, [](std::string_view data) { return data.starts_with(kExifPrefix); });
    if (exif != app1.end()) read_exif(*exif, decoded_);
  }

  void read_rows() {
    // Left to itself, libjpeg would look for more scans in whatever follows the last.
    info_.buffered_image = jpeg_has_multiple_scans(&info_);
    jpeg_start_decompress(&info_);
    if (info_.buffered_image != FALSE) {
      for (int state = 0; state != JPEG_REACHED_EOI && !(state == JPEG_SCAN_COMPLETED && has_every_scan());) {
        state = jpeg_consume_input(&info_);
      }
      jpeg_start_output(&info_, info_.input_scan_number);
    }
    while (info_.output_scanline < info_.output_height) {
      JSAMPROW row = decoded_.picture.row(info_.output_scanline);
      jpeg_read_scanlines(&info_, &row, 1);
    }
  }

  void read_end() {
    if (info_.buffered_image != FALSE) jpeg_finish_output(&info_);
    jpeg_finish_decompress(&info_);
  }

  JpegErrors errors_;
  jpeg_decompress_struct info_{};
  JOCTET* profile_ = nullptr;
  unsigned profile_size_ = 0;
  bool has_stray_bytes_ = false;
  bool ran_out_ = false;  ///< whether libjpeg has asked for more than the file holds
  int lost_rows_ = 0;
  Decoded decoded_;
};

}  // namespace

Decoded decode_jpeg(std::string_view file) { return Decoder().decode(file); }

}  // namespace gan::media
