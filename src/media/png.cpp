// stb_image_write frames the file and filters the rows; libdeflate compresses and checksums.
#include "media/png.h"

#include <libdeflate.h>

#include <climits>
#include <memory>
#include <new>
#include <stdexcept>
#include <vector>

#include "base/text.h"

namespace gan::media {
namespace {

/// What one thread keeps from picture to picture. stb asks for the same few blocks each time, and malloc would hand
/// those megabytes back to the system and fault them in again.
class Workspace {
 public:
  /// Takes back every block.
  void rewind() { used_ = 0; }

  unsigned char* allocate(size_t size) {
    if (used_ == blocks_.size()) blocks_.emplace_back();
    Block& block = blocks_[used_++];
    if (block.size < size) {
      const size_t roomy = size + size / 2;  // Files differ in size, and untouched pages cost nothing.
      block = {std::make_unique_for_overwrite<unsigned char[]>(roomy), roomy};
    }
    return block.bytes.get();
  }

  unsigned char* compress(const unsigned char* data, int size, int* compressed_size, int /*stb_level*/) {
    if (!compressor_) throw std::bad_alloc();
    const size_t bound = libdeflate_zlib_compress_bound(compressor_.get(), size);
    unsigned char* compressed = allocate(bound);
    *compressed_size = static_cast<int>(libdeflate_zlib_compress(compressor_.get(), data, size, compressed, bound));
    return compressed;
  }

 private:
  struct Block {
    std::unique_ptr<unsigned char[]> bytes;
    size_t size = 0;
  };

  static constexpr int kFastestLevel = 1;

  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor_{
      libdeflate_alloc_compressor(kFastestLevel), &libdeflate_free_compressor};
  std::vector<Block> blocks_;
  size_t used_ = 0;
};

thread_local Workspace workspace;

}  // namespace
}  // namespace gan::media

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_MALLOC(size) gan::media::workspace.allocate(size)
#define STBIW_FREE(block) static_cast<void>(block)
#define STBIW_REALLOC(block, size) nullptr  // Only stb's own compressor would call it.
#define STBIW_ZLIB_COMPRESS gan::media::workspace.compress
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, size)
#include <stb_image_write.h>

namespace gan::media {

std::string encode_png(const PictureView& picture) {
  const auto [pixels, width, height, channels] = picture;
  constexpr int64_t kMostBytes = INT_MAX / 2;  // stb counts in int.
  if (width < 1 || height < 1 || channels < 1 || channels > 4 ||
      int64_t{width} * height > kMostBytes / (channels + 1)) {
    throw std::invalid_argument(concat("cannot make a PNG of ", width, "x", height, " with ", channels, " channels"));
  }
  // Trying all five filters on each row takes several times as long, for a file that is a few percent smaller.
  constexpr int kUpFilter = 2;
  [[maybe_unused]] static const int filter = stbi_write_force_png_filter = kUpFilter;

  workspace.rewind();
  int size = 0;
  const unsigned char* file = stbi_write_png_to_mem(pixels, width * channels, width, height, channels, &size);
  return {reinterpret_cast<const char*>(file), static_cast<size_t>(size)};
}

}  // namespace gan::media
