// Frames the file by hand: stb knows neither 16 bits nor metadata, and libpng cannot compress with libdeflate.
#include <libdeflate.h>

#include <bit>
#include <memory>
#include <new>

#include "media/codecs/codecs.h"
#include "media/codecs/integers.h"
#include "media/codecs/metadata.h"

namespace gan::media {
namespace {

/// Unlike a string's, its pages cost nothing until they are written.
struct Buffer {
  explicit Buffer(size_t capacity) : bytes(std::make_unique_for_overwrite<char[]>(capacity)), size(capacity) {}
  std::string_view view() const { return {bytes.get(), size}; }

  std::unique_ptr<char[]> bytes;
  size_t size;
};

Buffer compress(std::string_view data) {
  constexpr int kFastestLevel = 1;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kFastestLevel), &libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  Buffer out(libdeflate_zlib_compress_bound(compressor.get(), data.size()));
  out.size = libdeflate_zlib_compress(compressor.get(), data.data(), data.size(), out.bytes.get(), out.size);
  return out;
}

/// Each row as its difference from the one above, with the high byte of a sample first.
Buffer filter_rows(const Picture& picture) {
  constexpr char kUpFilter = 2;
  const size_t size = picture.row_bytes();
  const bool swap_bytes = picture.depth == 16 && std::endian::native == std::endian::little;
  const std::vector<uint8_t> zeros(size);
  Buffer filtered((size + 1) * picture.height);
  char* out = filtered.bytes.get();
  for (int y = 0; y < picture.height; ++y, out += size) {
    const uint8_t* row = picture.row(y);
    const uint8_t* above = y == 0 ? zeros.data() : picture.row(y - 1);
    *out++ = kUpFilter;
    for (size_t i = 0; i < size; ++i) out[i] = static_cast<char>(row[i] - above[i]);
    for (size_t i = 0; swap_bytes && i < size; i += 2) std::swap(out[i], out[i + 1]);
  }
  return filtered;
}

void add_chunk(std::string& file, std::string_view type, std::string_view data) {
  file += big_endian(data.size(), 4);
  const size_t start = file.size();
  file.append(type).append(data);
  file += big_endian(libdeflate_crc32(0, &file[start], file.size() - start), 4);
}

}  // namespace

std::string encode_png(const Picture& picture, const Metadata& metadata) {
  const int colour_type = (picture.is_gray() ? 0 : 2) + (picture.has_alpha() ? 4 : 0);
  std::string file = "\x89PNG\r\n\x1A\n";
  add_chunk(file, "IHDR",
            big_endian(picture.width, 4) + big_endian(picture.height, 4) + big_endian(picture.depth, 1) +
                big_endian(colour_type, 1) + big_endian(0, 3));
  if (!metadata.profile.empty()) {
    add_chunk(file, "iCCP", ("ICC profile" + big_endian(0, 2)).append(compress(metadata.profile).view()));
  }
  if (const auto& density = metadata.density) {
    constexpr char kMetre = 1;
    add_chunk(file, "pHYs", big_endian(per_metre(density->x), 4) + big_endian(per_metre(density->y), 4) + kMetre);
  }
  if (!metadata.date.empty()) add_chunk(file, "eXIf", make_exif(metadata));

  constexpr size_t kChunkBytes = 1 << 20;  // Some readers hold a whole chunk, or limit its size.
  constexpr size_t kFrameBytes = 12;
  const Buffer rows = compress(filter_rows(picture).view());
  file.reserve(file.size() + rows.size + (rows.size / kChunkBytes + 2) * kFrameBytes);
  for (size_t at = 0; at < rows.size; at += kChunkBytes) add_chunk(file, "IDAT", rows.view().substr(at, kChunkBytes));
  add_chunk(file, "IEND", "");
  return file;
}

}  // namespace gan::media
