// A zlib compressor for the filtered rows of a PNG.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gan::media {

/// Rows of this size keep a user waiting, as those of an enlarged photo do.
inline constexpr size_t kBandsFromBytes = 16 << 20;

/// The room that compress_rows needs for that many bytes.
size_t compressed_bound(size_t bytes);

/// Whether a search for matches would make PNG's rows over a tenth smaller, judged by a sample. Rows that are not yet
/// filtered are given with their length, and are judged as the Up filter will leave them.
bool has_repeats(std::span<const uint8_t> rows, size_t unfiltered_row_bytes = 0);

/// Writes `rows` to `out` as a zlib stream, and returns its size. Photographs have almost no repeats, so they get
/// Huffman codes alone, which is ten times as fast as a search. Flat art and decoded JPEGs go to libdeflate. From
/// kBandsFromBytes on, decoded JPEGs go to ISA-L in four bands side by side, each twice as fast for 5% more bytes.
size_t compress_rows(std::span<const uint8_t> rows, uint8_t* out);

}  // namespace gan::media
