#include "media/codecs/deflate.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

#include "media/codecs/huffman.h"
#include "media/codecs/integers.h"

namespace gan::media {
namespace {

constexpr size_t kZlibHeader = 2, kZlibTrailer = 4;

size_t compress_with_matches(std::span<const uint8_t> bytes, uint8_t* out) {
  constexpr int kFastestLevel = 1;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kFastestLevel), &libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  return libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), out, compressed_bound(bytes.size()));
}

size_t compress_without_matches(std::span<const uint8_t> rows, uint8_t* out) {
  out[0] = 0x78;  // deflate with a window of 32 KiB,
  out[1] = 0x01;  // at the fastest level
  const size_t size = kZlibHeader + huffman_blocks(rows, out + kZlibHeader);
  std::ranges::copy(big_endian(libdeflate_adler32(1, rows.data(), rows.size()), kZlibTrailer), out + size);
  return size + kZlibTrailer;
}

}  // namespace

size_t compressed_bound(size_t bytes) {
  return std::max(kZlibHeader + huffman_bound(bytes) + kZlibTrailer, libdeflate_zlib_compress_bound(nullptr, bytes));
}

bool has_repeats(std::span<const uint8_t> rows, size_t unfiltered_row_bytes) {
  // The sample is spread over the picture, since one may be half photograph and half margin.
  constexpr size_t kStrips = 16, kStripBytes = 2048;
  constexpr double kMostGrowth = 1.10;
  const std::span lower = rows.subspan(unfiltered_row_bytes);
  if (lower.size() <= kStrips * kStripBytes) return true;  // So little is quick to search.
  std::vector<uint8_t> sample(kStrips * kStripBytes);
  for (size_t strip = 0; strip < kStrips; ++strip) {
    const size_t at = (2 * strip + 1) * (lower.size() - kStripBytes) / (2 * kStrips);
    const std::span part(&sample[strip * kStripBytes], kStripBytes);
    std::ranges::copy(lower.subspan(at, kStripBytes), part.begin());
    if (unfiltered_row_bytes > 0) std::ranges::transform(part, rows.subspan(at), part.begin(), std::minus());
  }
  std::vector<uint8_t> out(compressed_bound(sample.size()));
  return huffman_blocks(sample, out.data()) > kMostGrowth * compress_with_matches(sample, out.data());
}

size_t compress_rows(std::span<const uint8_t> rows, uint8_t* out) {
  if (!has_repeats(rows)) {
    // libpng refuses an IDAT chunk that is much larger than its rows, so noise is left to libdeflate, which stores it.
    if (const size_t size = compress_without_matches(rows, out); size <= rows.size()) return size;
  }
  return compress_with_matches(rows, out);
}

}  // namespace gan::media
