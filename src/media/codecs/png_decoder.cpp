#include <png.h>

#include <bit>
#include <new>
#include <span>

#include "media/codecs/codecs.h"
#include "media/codecs/error_trap.h"
#include "media/codecs/integers.h"
#include "media/codecs/iptc.h"
#include "media/codecs/metadata.h"
#include "media/codecs/png_errors.h"
#include "media/codecs/png_text.h"

namespace gan::media {
namespace {

class Decoder {
 public:
  explicit Decoder(std::string_view file) : rest_(file), has_end_(file.ends_with("IEND\xAE\x42\x60\x82")) {}
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Decoded decode() {
    const bool succeeded = trap_.run([&] {
      open();
      read_rows();
    });
    if (!succeeded) {
      if (!ends_only_a_little_early()) fail_damaged("PNG", trap_.message());
      warn_of_missing_end(decoded_, "PNG", lost_rows());
    }
    read_metadata();
    return std::move(decoded_);
  }

 private:
  void supply(png_bytep out, size_t size) {
    // libpng takes the memory for a whole text chunk as soon as it has its header, whatever length that states.
    const bool is_header = (png_get_io_state(png_) & PNG_IO_CHUNK_HDR) != 0 && rest_.size() >= size;
    const size_t stated = is_header && rest_.substr(4, 4) != "IDAT" ? integer_at(rest_, 0, 4, ByteOrder::kBig) : 0;
    ran_out_ = rest_.size() < size + stated;
    if (ran_out_) png_error(png_, "it ends too soon");
    rest_.remove_prefix(rest_.copy(reinterpret_cast<char*>(out), size));
    // libpng asks for a buffer of pixels at a time, and would not get to use the part of one that ends a cut file.
    if (!has_end_ && rest_.size() < 2 * PNG_ZBUF_SIZE) png_set_compression_buffer_size(png_, 1);
  }

  /// How many rows libpng had still to give when it stopped. An interlaced picture that is not done lacks all.
  int lost_rows() const {
    const int height = decoded_.picture.height;
    if (png_get_interlace_type(png_, info_) == PNG_INTERLACE_NONE) {
      return height - static_cast<int>(png_get_current_row_number(png_));
    }
    return png_get_current_pass_number(png_) < PNG_INTERLACE_ADAM7_PASSES ? height : 0;
  }

  bool ends_only_a_little_early() const {
    if (decoded_.picture.samples.empty()) return false;
    // Zeros or other bytes may stand where the last chunk should, and are no chunk at all.
    const bool in_header = (png_get_io_state(png_) & PNG_IO_CHUNK_HDR) != 0;
    if (in_header && !has_end_ && lost_rows() == 0) return true;
    return ran_out_ && !has_end_ && is_small_loss(lost_rows(), 1, decoded_.picture.height);
  }

  void open() {
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, &trap_, on_png_error, ignore_png_warning);
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, this, [](png_structp png, png_bytep out, size_t size) {
      static_cast<Decoder*>(png_get_io_ptr(png))->supply(out, size);
    });
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Our own limit is on the pixel count.
    // libpng drops a profile if it dislikes the gamma beside it, so it is shown only the chunks that we keep.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    static constexpr png_byte kKept[] = "iCCP\0pHYs\0eXIf\0iTXt\0tEXt\0zTXt";
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_AS_DEFAULT, kKept, sizeof kKept / 5);
    png_set_chunk_cache_max(png_, 100);  // Each text may inflate to 8 MB.
    png_set_option(png_, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_read_info(png_, info_);
  }

  void read_rows() {
    const uint32_t width = png_get_image_width(png_, info_);
    const uint32_t height = png_get_image_height(png_, info_);
    check_pixel_count(width, height);  // png_read_update_info allocates rows.
    png_set_expand(png_);
    if constexpr (std::endian::native == std::endian::little) png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);

    decoded_.picture = blank_picture(width, height, png_get_channels(png_, info_), png_get_bit_depth(png_, info_));
    for (int pass = 0; pass < passes; ++pass) {
      for (uint32_t y = 0; y < height; ++y) png_read_row(png_, decoded_.picture.row(y), nullptr);
    }
    png_read_end(png_, info_);
  }

  void read_metadata() {
    Metadata& metadata = decoded_.picture.metadata;
    png_charp name = nullptr;
    png_bytep bytes = nullptr;
    png_uint_32 size = 0, x = 0, y = 0;
    if (int method = 0; png_get_iCCP(png_, info_, &name, &method, &bytes, &size) != 0) {
      metadata.profile.assign(reinterpret_cast<const char*>(bytes), size);
    }
    if (int unit = 0; png_get_pHYs(png_, info_, &x, &y, &unit) != 0 && unit == PNG_RESOLUTION_METER) {
      metadata.density = density_from_metres(x, y);
    }
    read_texts();
    if (png_get_eXIf_1(png_, info_, &size, &bytes) != 0) {
      read_exif({reinterpret_cast<const char*>(bytes), size}, decoded_);
    }
  }

  void read_texts() {
    Metadata& metadata = decoded_.picture.metadata;
    png_textp texts = nullptr;
    const size_t count = png_get_text(png_, info_, &texts, nullptr);
    for (const png_text& text : std::span(texts, count)) {
      const std::string_view key = text.key;
      if (key == kXmpKeyword) metadata.xmp = text.text;
      if (!key.starts_with(kRawProfileKeyword)) continue;
      const std::string_view type = key.substr(kRawProfileKeyword.size());
      if (type == "xmp") metadata.xmp = from_raw_profile(text.text);
      if ((type == "iptc" || type == "8bim") && metadata.iptc.empty())
        metadata.iptc = iptc_records(from_raw_profile(text.text));
      if (type == "exif" || type == "APP1") {
        Decoded unused;  // Viewers take no orientation from a text.
        read_exif(from_raw_profile(text.text), unused);
        if (metadata.exif.empty()) metadata.exif = std::move(unused.picture.metadata.exif);
      }
    }
  }

  std::string_view rest_;
  bool has_end_, ran_out_ = false;
  ErrorTrap trap_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  Decoded decoded_;
};

}  // namespace

Decoded decode_png(std::string_view file) {
  Decoded decoded = Decoder(file).decode();
  if (file.substr(0, file.find("IDAT")).find("acTL") != std::string_view::npos) warn_of_animation(decoded, "PNG");
  return decoded;
}

}  // namespace gan::media
