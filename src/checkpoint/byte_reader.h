#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "checkpoint/content_error.h"

namespace gan::checkpoint {

static_assert(std::endian::native == std::endian::little, "Numbers are copied from files as they lie there");

/// The little-endian number at `bytes`, which need not be aligned.
template <typename Number>
Number load(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof(number));
  return number;
}

/// Walks through bytes, and throws a ContentError rather than pass their end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  size_t offset() const { return offset_; }

  std::string_view take(uint64_t count) {
    if (count > bytes_.size() - offset_) {
      throw cut_short("it ends at byte ", bytes_.size(), ", but ", count, " more should follow byte ", offset_);
    }
    offset_ += count;
    return bytes_.substr(offset_ - count, count);
  }

  template <typename Number>
  Number read() {
    return load<Number>(&take(sizeof(Number)).front());
  }

  /// Reads a length prefix of type `Length`, and returns that many bytes.
  template <typename Length>
  std::string_view take_counted() {
    return take(read<Length>());
  }

  /// The bytes before the next line feed, which is consumed too.
  std::string_view take_line() {
    const size_t end = bytes_.find('\n', offset_);
    const std::string_view line = take((end == std::string_view::npos ? bytes_.size() : end) - offset_);
    take(1);
    return line;
  }

 private:
  std::string_view bytes_;
  size_t offset_ = 0;
};

}  // namespace gan::checkpoint
