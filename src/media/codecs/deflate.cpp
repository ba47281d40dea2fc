#include "media/codecs/deflate.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <memory>
#include <new>
#include <vector>

#include "media/codecs/huffman.h"
#include "media/codecs/integers.h"

namespace gan::media {
namespace {

constexpr size_t kZlibHeader = 2, kZlibTrailer = 4;
constexpr size_t kSampleBytes = 32 << 10;

size_t compress_with_matches(std::span<const uint8_t> bytes, uint8_t* out) {
  constexpr int kFastestLevel = 1;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kFastestLevel), &libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  return libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), out, compressed_bound(bytes.size()));
}

/// Puts zlib's header and checksum around the `size` bytes of deflate blocks that follow the header's place in `out`.
size_t as_zlib_stream(std::span<const uint8_t> rows, uint8_t* out, size_t size) {
  out[0] = 0x78;  // deflate with a window of 32 KiB,
  out[1] = 0x01;  // at the fastest level
  std::ranges::copy(big_endian(libdeflate_adler32(1, rows.data(), rows.size()), kZlibTrailer),
                    out + kZlibHeader + size);
  return kZlibHeader + size + kZlibTrailer;
}

/// Writes deflate blocks that end on a whole byte, so that the next band's can follow. libdeflate cannot do that.
std::span<const uint8_t> compress_band(std::span<const uint8_t> band, bool last, std::span<uint8_t> out) {
  const auto stream = std::make_unique<isal_zstream>();
  std::vector<uint8_t> tables(ISAL_DEF_LVL1_DEFAULT);
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->next_in = const_cast<uint8_t*>(band.data());
  stream->avail_in = band.size();
  stream->next_out = out.data();
  stream->avail_out = out.size();
  stream->flush = FULL_FLUSH;
  stream->end_of_stream = last ? 1 : 0;
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::bad_alloc();
  return out.first(stream->total_out);
}

/// Compresses a few bands side by side, each into its own share of `out`, and then closes the gaps.
size_t compress_in_bands(std::span<const uint8_t> rows, std::span<uint8_t> out) {
  constexpr size_t kBands = 4;
  const auto share = [](auto whole, size_t band) {
    const size_t first = whole.size() * band / kBands;
    return whole.subspan(first, whole.size() * (band + 1) / kBands - first);
  };
  std::vector<std::future<std::span<const uint8_t>>> bands;
  bands.reserve(kBands);
  for (size_t band = 0; band < kBands; ++band) {
    bands.push_back(std::async(compress_band, share(rows, band), band + 1 == kBands, share(out, band)));
  }
  size_t size = 0;
  for (auto& band : bands) {
    const std::span<const uint8_t> blocks = band.get();
    std::memmove(&out[size], blocks.data(), blocks.size());
    size += blocks.size();
  }
  return size;
}

/// A sample is spread over the picture, since one may be half photograph and half margin.
std::vector<uint8_t> sample_of(std::span<const uint8_t> rows, size_t unfiltered_row_bytes) {
  constexpr size_t kStrips = 16, kStripBytes = kSampleBytes / kStrips;
  const std::span lower = rows.subspan(unfiltered_row_bytes);
  std::vector<uint8_t> sample(kSampleBytes);
  for (size_t strip = 0; strip < kStrips; ++strip) {
    const size_t at = (2 * strip + 1) * (lower.size() - kStripBytes) / (2 * kStrips);
    const std::span part(&sample[strip * kStripBytes], kStripBytes);
    std::ranges::copy(lower.subspan(at, kStripBytes), part.begin());
    if (unfiltered_row_bytes > 0) std::ranges::transform(part, rows.subspan(at), part.begin(), std::minus());
  }
  return sample;
}

/// Flat art shrinks to under a tenth. libdeflate is quick on it, and ISA-L's files would be up to a fifth larger.
bool is_flat(std::span<const uint8_t> rows) {
  std::vector<uint8_t> out(compressed_bound(kSampleBytes));
  return compress_with_matches(sample_of(rows, 0), out.data()) < kSampleBytes / 10;
}

}  // namespace

size_t compressed_bound(size_t bytes) {
  return std::max(kZlibHeader + huffman_bound(bytes) + kZlibTrailer, libdeflate_zlib_compress_bound(nullptr, bytes));
}

bool has_repeats(std::span<const uint8_t> rows, size_t unfiltered_row_bytes) {
  constexpr double kMostGrowth = 1.10;
  if (rows.size() - unfiltered_row_bytes <= kSampleBytes) return true;  // So little is quick to search.
  const std::vector<uint8_t> sample = sample_of(rows, unfiltered_row_bytes);
  std::vector<uint8_t> out(compressed_bound(sample.size()));
  return huffman_blocks(sample, out.data()) > kMostGrowth * compress_with_matches(sample, out.data());
}

size_t compress_rows(std::span<const uint8_t> rows, uint8_t* out) {
  if (!has_repeats(rows)) {
    // libpng refuses an IDAT chunk that is much larger than its rows, so noise is left to the others, which store it.
    if (const size_t size = as_zlib_stream(rows, out, huffman_blocks(rows, out + kZlibHeader)); size <= rows.size())
      return size;
  }
  if (rows.size() < kBandsFromBytes || is_flat(rows)) return compress_with_matches(rows, out);
  const std::span room(out + kZlibHeader, compressed_bound(rows.size()) - kZlibHeader - kZlibTrailer);
  return as_zlib_stream(rows, out, compress_in_bands(rows, room));
}

}  // namespace gan::media
