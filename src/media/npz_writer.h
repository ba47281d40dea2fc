#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/partial_file.h"

namespace gan::media {

enum class NpyType { kBytes, kFloats, kDoubles };

/// An array whose elements lie in row-major order.
struct NpzArray {
  std::string name;
  NpyType type;
  std::vector<int64_t> shape;
  const void* data;
};

/// The bytes of an uncompressed .npz of a few arrays. read_embedded_provenance gives `provenance` back.
std::string encode_npz(const std::vector<NpzArray>& arrays, std::string_view provenance);

/// Streams one array into an uncompressed .npz of any size. Its first axis is known only at the end, which libzip,
/// whose members cannot be revised, does not allow. Failures are UserErrors that name the file.
class NpzWriter {
 public:
  using Type = NpyType;

  /// The array is called `name`, and each of its items has `item_shape`.
  NpzWriter(const std::filesystem::path& path, const std::string& name, Type type, std::vector<int64_t> item_shape);

  /// Appends one item along the first axis, from its elements in row-major order.
  void append(const void* item);
  /// Completes the file, which only now appears under its name. read_embedded_provenance gives `provenance` back,
  /// unless it is empty.
  void finish(std::string_view provenance);

 private:
  std::string array_header() const;
  /// The fields that the member's own header and the directory share.
  std::string member_fields(uint32_t checksum) const;
  std::string sizes_field() const;
  std::string start(uint32_t checksum) const;

  PartialFile file_;
  std::string member_;
  Type type_;
  std::vector<int64_t> item_shape_;
  size_t item_bytes_;
  int64_t items_ = 0;
  uint32_t items_checksum_ = 0;
};

}  // namespace gan::media
