// 8-bit PNG goes through stb_image_write, with our compressor and CRC behind its hooks. 16-bit PNG goes through libpng.
#include <libdeflate.h>
#include <png.h>
#include <zlib.h>

#include <bit>
#include <cstdlib>
#include <memory>
#include <new>

#include "base/system.h"
#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/deflate.h"
#include "media/codecs/error_trap.h"
#include "media/codecs/integers.h"
#include "media/codecs/iptc.h"
#include "media/codecs/metadata.h"
#include "media/codecs/png_errors.h"
#include "media/codecs/png_text.h"

namespace gan::media {
namespace {

void* allocate_for_stb(size_t bytes) {
  void* const data = std::malloc(bytes);
  if (data != nullptr) prefer_huge_pages(data, bytes);
  return data;
}

/// Returns null if memory runs out, as stb expects, and otherwise bytes that stb will free.
unsigned char* compress_for_stb(const unsigned char* rows, int size, int* compressed_size, int /*level*/) {
  auto* const out = static_cast<unsigned char*>(allocate_for_stb(compressed_bound(size)));
  try {
    if (out != nullptr) *compressed_size = static_cast<int>(compress_rows(std::span(rows, size), out));
    return out;
  } catch (const std::bad_alloc&) {
    std::free(out);
    return nullptr;
  }
}

}  // namespace
}  // namespace gan::media

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_MALLOC gan::media::allocate_for_stb
#define STBIW_REALLOC std::realloc
#define STBIW_FREE std::free
#define STBIW_ZLIB_COMPRESS gan::media::compress_for_stb
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, size)
#include <stb/stb_image_write.h>

namespace gan::media {
namespace {

/// Every row gets the same filter. Trying all five on each takes several times as long, to save a few percent.
[[maybe_unused]] const int kFilter = stbi_write_force_png_filter = PNG_FILTER_VALUE_UP;

std::string encode_with_stb(const PictureView& picture) {
  constexpr size_t kRoomForChunks = 1024;  // Provenance then goes in with no second copy of the file.
  int size = 0;
  const std::unique_ptr<unsigned char, decltype(&std::free)> bytes(
      stbi_write_png_to_mem(picture.pixels, 0, picture.width, picture.height, picture.channels, &size), &std::free);
  if (!bytes) throw std::bad_alloc();
  std::string file;
  file.reserve(size + kRoomForChunks);
  prefer_huge_pages(file.data(), size);
  return std::move(file.append(reinterpret_cast<const char*>(bytes.get()), size));
}

class LibpngEncoder {
 public:
  ~LibpngEncoder() { png_destroy_write_struct(&png_, &info_); }

  std::string encode(const Picture& picture) {
    // The write function must not throw through libpng, so the file has its room beforehand. Pages that stay unused
    // cost nothing.
    file_.reserve(compressed_bound(picture.samples.size() + picture.height) + 1024);
    if (!trap_.run([&] { write(picture); })) fail_encoding("PNG", trap_.message());
    return std::move(file_);
  }

 private:
  void write(const Picture& picture) {
    const auto append = [](png_structp png, png_bytep bytes, size_t size) {
      static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(bytes), size);
    };
    png_ = png_create_write_struct(PNG_LIBPNG_VER_STRING, &trap_, on_png_error, ignore_png_warning);
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_write_fn(png_, &file_, append, [](png_structp) {});
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_filter(png_, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png_, 1);
    png_set_compression_strategy(
        png_, has_repeats(picture.samples, picture.row_bytes()) ? Z_DEFAULT_STRATEGY : Z_HUFFMAN_ONLY);
    const int colour_type =
        (picture.is_gray() ? 0 : PNG_COLOR_MASK_COLOR) | (picture.has_alpha() ? PNG_COLOR_MASK_ALPHA : 0);
    png_set_IHDR(png_, info_, picture.width, picture.height, picture.depth, colour_type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_write_info(png_, info_);
    if constexpr (std::endian::native == std::endian::little) png_set_swap(png_);
    for (int y = 0; y < picture.height; ++y) png_write_row(png_, picture.row(y));
    png_write_end(png_, nullptr);
  }

  ErrorTrap trap_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  std::string file_;
};

void add_metadata(std::string& file, const Metadata& metadata) {
  if (!metadata.iptc.empty()) add_png_chunk(file, "tEXt", as_raw_profile("iptc", as_photoshop_resource(metadata.iptc)));
  if (!metadata.xmp.empty()) add_png_chunk(file, "iTXt", concat(kXmpKeyword, std::string(5, '\0'), metadata.xmp));
  if (needs_exif(metadata)) add_png_chunk(file, "eXIf", make_exif(metadata).bytes());
  if (const auto& density = metadata.density) {
    constexpr char kMetre = 1;
    add_png_chunk(file, "pHYs", big_endian(per_metre(density->x), 4) + big_endian(per_metre(density->y), 4) + kMetre);
  }
  if (const std::string& profile = metadata.profile; !profile.empty()) {
    std::string packed(compressed_bound(profile.size()), '\0');
    packed.resize(compress_rows({reinterpret_cast<const uint8_t*>(profile.data()), profile.size()},
                                reinterpret_cast<uint8_t*>(packed.data())));
    add_png_chunk(file, "iCCP", "ICC profile" + big_endian(0, 2) + packed);
  }
}

}  // namespace

void add_png_chunk(std::string& file, std::string_view type, std::string_view data) {
  constexpr size_t kEndOfHeader = 33;
  const std::string body = std::string(type).append(data);
  file.insert(kEndOfHeader,
              big_endian(data.size(), 4) + body + big_endian(libdeflate_crc32(0, body.data(), body.size()), 4));
}

std::string encode_png(const Picture& picture, const Metadata& metadata) {
  // stb counts bytes in an int, which holds those of any photo but not those of the largest comparisons.
  const bool suits_stb = picture.depth == 8 && int64_t{picture.width} * picture.height <= kMaxPixels;
  std::string file = suits_stb ? encode_with_stb(view_of(picture)) : LibpngEncoder().encode(picture);
  add_metadata(file, metadata);
  return file;
}

std::string encode_png(const PictureView& picture) {
  const auto [pixels, width, height, channels] = picture;
  if (width < 1 || height < 1 || channels < 1 || channels > 4 || int64_t{width} * height > kMaxPixels) {
    throw std::invalid_argument(concat("cannot make a PNG of ", width, "x", height, " with ", channels, " channels"));
  }
  return encode_with_stb(picture);
}

}  // namespace gan::media
