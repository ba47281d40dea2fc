// Unsigned integers of one to four bytes, in files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gan::media {

enum class ByteOrder { kLittle, kBig };

/// Reads an unsigned integer of `size` bytes at `offset`. Zero if it does not lie wholly within `bytes`.
inline uint32_t integer_at(std::string_view bytes, size_t offset, size_t size, ByteOrder order) {
  if (offset > bytes.size() || size > bytes.size() - offset) return 0;
  uint32_t value = 0;
  for (size_t i = 0; i < size; ++i) {
    value = value << 8 | static_cast<uint8_t>(bytes[offset + (order == ByteOrder::kBig ? i : size - 1 - i)]);
  }
  return value;
}

inline std::string integer_bytes(uint32_t value, size_t size, ByteOrder order) {
  std::string bytes(size, '\0');
  for (size_t i = 0; i < size; ++i, value >>= 8)
    bytes[order == ByteOrder::kBig ? size - 1 - i : i] = static_cast<char>(value);
  return bytes;
}

inline std::string big_endian(uint32_t value, size_t size) { return integer_bytes(value, size, ByteOrder::kBig); }

}  // namespace gan::media
