#include <png.h>

#include <bit>
#include <new>

#include "media/codecs/codecs.h"
#include "media/codecs/error_trap.h"
#include "media/codecs/metadata.h"
#include "media/codecs/png_errors.h"

namespace gan::media {
namespace {

class Decoder {
 public:
  explicit Decoder(std::string_view file) : rest_(file) {}
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Decoded decode() {
    const bool succeeded = trap_.run([&] {
      open();
      read_rows();
    });
    if (!succeeded) fail_damaged("PNG", trap_.message());
    read_metadata();
    return std::move(decoded_);
  }

 private:
  void open() {
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, &trap_, on_png_error, ignore_png_warning);
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, &rest_, [](png_structp png, png_bytep out, size_t size) {
      auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
      if (rest.size() < size) png_error(png, "it ends too soon");
      rest.remove_prefix(rest.copy(reinterpret_cast<char*>(out), size));
    });
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Our own limit is on the pixel count.
    // libpng drops a profile if it dislikes the gamma beside it, so it is shown only the chunks that we keep.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    static constexpr png_byte kKept[] = "iCCP\0pHYs\0eXIf";
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_AS_DEFAULT, kKept, 3);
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
    if (png_get_eXIf_1(png_, info_, &size, &bytes) != 0) {
      read_exif({reinterpret_cast<const char*>(bytes), size}, decoded_);
    }
  }

  std::string_view rest_;
  ErrorTrap trap_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  Decoded decoded_;
};

}  // namespace

Decoded decode_png(std::string_view file) {
  Decoded decoded = Decoder(file).decode();
  if (file.substr(0, file.find("IDAT")).find("acTL") != std::string_view::npos) {
    decoded.warning = "this PNG is animated. Only its first picture is read.";
  }
  return decoded;
}

}  // namespace gan::media
