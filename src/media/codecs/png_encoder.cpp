// Writes the PNG chunks itself: stb knows neither 16 bits nor metadata, and libpng cannot compress with libdeflate.
#include <libdeflate.h>

#include <bit>
#include <memory>
#include <new>

#include "base/text.h"
#include "media/codecs/codecs.h"
#include "media/codecs/integers.h"
#include "media/codecs/metadata.h"

namespace gan::media {
namespace {

/// An uninitialised, reusable buffer. Unlike a string's, its pages cost nothing until they are written.
class Buffer {
 public:
  /// Returns room for `size` bytes. The earlier contents are lost.
  char* take(size_t size) {
    if (capacity_ < size) {
      bytes_ = std::make_unique_for_overwrite<char[]>(size);
      capacity_ = size;
    }
    return bytes_.get();
  }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t capacity_ = 0;
};

/// Dense rows, whose samples are in native byte order.
struct Rows {
  const uint8_t* samples;
  int width, height, channels, depth;
};

void add_chunk(std::string& file, std::string_view type, std::string_view data) {
  file += big_endian(data.size(), 4);
  const size_t start = file.size();
  file.append(type).append(data);
  file += big_endian(libdeflate_crc32(0, &file[start], file.size() - start), 4);
}

class Compressor {
 public:
  Compressor() {
    if (!compressor_) throw std::bad_alloc();
  }

  /// Compresses `data` as a zlib stream. The result is valid until the next call.
  std::string_view compress(std::string_view data) {
    const size_t bound = libdeflate_zlib_compress_bound(compressor_.get(), data.size());
    char* const out = compressed_.take(bound);
    return {out, libdeflate_zlib_compress(compressor_.get(), data.data(), data.size(), out, bound)};
  }

 private:
  static constexpr int kFastestLevel = 1;

  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor_{
      libdeflate_alloc_compressor(kFastestLevel), &libdeflate_free_compressor};
  Buffer compressed_;
};

class RowFilter {
 public:
  /// Applies PNG's Up filter to every row, with 16-bit samples in big-endian order. Trying all five filters on
  /// each row takes several times as long, for a file that is a few percent smaller.
  std::string_view filter(const Rows& rows) {
    constexpr char kUpFilter = 2;
    const size_t size = static_cast<size_t>(rows.width) * rows.channels * rows.depth / 8;
    const bool swap_bytes = rows.depth == 16 && std::endian::native == std::endian::little;
    const std::vector<uint8_t> zeros(size);
    char* const start = filtered_.take((size + 1) * rows.height);
    char* out = start;
    for (int y = 0; y < rows.height; ++y, out += size) {
      const uint8_t* row = rows.samples + y * size;
      const uint8_t* above = y == 0 ? zeros.data() : row - size;
      *out++ = kUpFilter;
      for (size_t i = 0; i < size; ++i) out[i] = static_cast<char>(row[i] - above[i]);
      for (size_t i = 0; swap_bytes && i < size; i += 2) std::swap(out[i], out[i + 1]);
    }
    return {start, out};
  }

 private:
  Buffer filtered_;
};

/// Assembles the PNG file. `data` is the rows, filtered and compressed.
std::string make_file(const Rows& rows, const Metadata& metadata, std::string_view data) {
  const int colour_type = (rows.channels < 3 ? 0 : 2) + (rows.channels % 2 == 0 ? 4 : 0);
  std::string file = "\x89PNG\r\n\x1A\n";
  add_chunk(file, "IHDR",
            big_endian(rows.width, 4) + big_endian(rows.height, 4) + big_endian(rows.depth, 1) +
                big_endian(colour_type, 1) + big_endian(0, 3));
  if (!metadata.profile.empty()) {
    add_chunk(file, "iCCP", ("ICC profile" + big_endian(0, 2)).append(Compressor().compress(metadata.profile)));
  }
  if (const auto& density = metadata.density) {
    constexpr char kMetre = 1;
    add_chunk(file, "pHYs", big_endian(per_metre(density->x), 4) + big_endian(per_metre(density->y), 4) + kMetre);
  }
  if (!metadata.date.empty()) add_chunk(file, "eXIf", make_exif(metadata));

  constexpr size_t kChunkBytes = 1 << 20;  // Some readers hold a whole chunk, or limit its size.
  constexpr size_t kFrameBytes = 12, kRoomForNote = 1024;
  file.reserve(file.size() + data.size() + (data.size() / kChunkBytes + 2) * kFrameBytes + kRoomForNote);
  for (size_t at = 0; at < data.size(); at += kChunkBytes) add_chunk(file, "IDAT", data.substr(at, kChunkBytes));
  add_chunk(file, "IEND", "");
  return file;
}

}  // namespace

std::string encode_png(const Picture& picture, const Metadata& metadata) {
  const Rows rows{picture.samples.data(), picture.width, picture.height, picture.channels, picture.depth};
  Compressor compressor;
  // A large photo's filtered rows are freed before its file is made.
  const std::string_view data = compressor.compress(RowFilter().filter(rows));
  return make_file(rows, metadata, data);
}

std::string encode_png(const PictureView& picture) {
  const auto [pixels, width, height, channels] = picture;
  if (width < 1 || height < 1 || channels < 1 || channels > 4 || int64_t{width} * height > kMaxPixels) {
    throw std::invalid_argument(concat("cannot make a PNG of ", width, "x", height, " with ", channels, " channels"));
  }
  // For each picture, malloc would hand the buffers' megabytes back to the system and fault them in again.
  thread_local RowFilter row_filter;
  thread_local Compressor compressor;
  const Rows rows{pixels, width, height, channels, 8};
  return make_file(rows, {}, compressor.compress(row_filter.filter(rows)));
}

}  // namespace gan::media
