// Tensors as files store them, and their conversion to float32 Arrays.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/mapped_file.h"
#include "checkpoint/array.h"
#include "checkpoint/element_type.h"

namespace gan::checkpoint {

/// Where a tensor's elements lie: element (i, j, ...) is number `offset + i * strides[0] + j * strides[1] + ...`.
struct Layout {
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  int64_t offset = 0;

  static Layout row_major(std::vector<int64_t> shape);
  static Layout column_major(std::vector<int64_t> shape);
};

/// The size in bytes of a contiguous tensor. Throws a ContentError if the shape is impossible.
int64_t byte_count(const std::vector<int64_t>& shape, ElementType type);

/// A tensor whose elements have not been read yet.
class TensorView {
 public:
  /// Throws a ContentError unless every element lies inside `storage`.
  TensorView(Bytes storage, ElementType type, Layout layout, bool big_endian = false);

  const std::vector<int64_t>& shape() const { return layout_.shape; }
  int64_t size() const { return size_; }

  /// Whether the elements lie as row-major float32, so that their copy is no larger than their storage.
  bool is_plain() const { return plain_floats() != nullptr; }
  /// Writes `size()` elements in row-major order, widened or rounded as need be.
  void copy_to(float* out) const;
  std::vector<double> to_doubles() const;
  /// Releases the storage's mapped pages. Call it after a copy, so that the tensor is not resident twice.
  void release_storage() const { release_pages(storage_); }

 private:
  const char* plain_floats() const;
  template <typename Out>
  void gather(Out* out) const;

  Bytes storage_;
  ElementType type_;
  Layout layout_;
  bool big_endian_;
  int64_t size_;
};

using TensorViews = std::map<std::string, TensorView>;

/// Copies tensors into float32 Arrays, which then no longer depend on the file.
Arrays to_arrays(const TensorViews& views);
Array to_array(const TensorView& view);

}  // namespace gan::checkpoint
