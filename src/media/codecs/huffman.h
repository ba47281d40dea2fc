// Deflate blocks that hold only literals, under a Huffman code of their own (RFC 1951, section 3.2.7).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gan::media {

/// The room that huffman_blocks needs for that many bytes.
size_t huffman_bound(size_t bytes);

/// Writes `bytes`, which must not be empty, to `out` as a raw deflate stream, and returns its size.
size_t huffman_blocks(std::span<const uint8_t> bytes, uint8_t* out);

}  // namespace gan::media
