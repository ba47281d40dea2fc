#include "containers/tensor_view.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "containers/byte_reader.h"
#include "containers/content_error.h"
#include "containers/limits.h"

namespace gan::containers {
namespace {

int64_t multiply_add(int64_t a, int64_t b, int64_t c) {
  int64_t result = 0;
  if (a < 0 || b < 0 || c < 0 || __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)) {
    throw damaged("a tensor has a negative or impossibly large size, stride or offset");
  }
  return result;
}

int64_t element_count(const std::vector<int64_t>& shape) {
  if (shape.size() > kMaxAxes) throw beyond_limit("a tensor has more than ", kMaxAxes, " axes");
  int64_t count = 1;
  for (const int64_t length : shape) count = multiply_add(count, length, 0);
  return count;
}

/// For a layout that is not empty.
int64_t last_element(const Layout& layout) {
  int64_t last = multiply_add(0, 0, layout.offset);
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    last = multiply_add(layout.shape[axis] - 1, layout.strides[axis], last);
  }
  return last;
}

/// For a layout that is not empty. An axis of length 1 may have any stride.
bool is_row_major(const Layout& layout) {
  int64_t dense_stride = 1;
  for (size_t axis = layout.shape.size(); axis-- > 0;) {
    if (layout.shape[axis] != 1 && layout.strides[axis] != dense_stride) return false;
    dense_stride *= layout.shape[axis];
  }
  return true;
}

/// Calls `visit` with the number of each element, in row-major order.
template <typename Visit>
void walk(const Layout& layout, size_t axis, int64_t first, const Visit& visit) {
  const int64_t length = layout.shape[axis];
  const int64_t stride = layout.strides[axis];
  if (axis + 1 == layout.shape.size()) {
    for (int64_t i = 0; i < length; ++i) visit(first + i * stride);
  } else {
    for (int64_t i = 0; i < length; ++i) walk(layout, axis + 1, first + i * stride, visit);
  }
}

struct Half {
  uint16_t bits;

  explicit operator double() const {
    const uint32_t sign = (bits & 0x8000U) << 16;
    const uint32_t magnitude = bits & 0x7FFFU;
    if (magnitude >= 0x7C00U) return std::bit_cast<float>(sign | 0x7F800000U | magnitude << 13);
    // Moved into a float's fields, the exponent is short by the difference of the two biases.
    return std::bit_cast<float>(sign | magnitude << 13) * 0x1p112F;
  }
};

struct BFloat16 {
  uint16_t bits;

  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

template <typename Stored>
Stored load_big_endian(const char* bytes) {
  std::array<char, sizeof(Stored)> reversed{};
  std::reverse_copy(bytes, bytes + sizeof(Stored), reversed.begin());
  return load<Stored>(reversed.data());
}

template <typename Stored, typename Out>
void convert_elements(const char* storage, const Layout& layout, bool big_endian, Out* out) {
  walk(layout, 0, layout.offset, [&](int64_t index) {
    const char* bytes = storage + index * sizeof(Stored);
    *out++ = static_cast<Out>(static_cast<double>(big_endian ? load_big_endian<Stored>(bytes) : load<Stored>(bytes)));
  });
}

}  // namespace

Layout Layout::column_major(std::vector<int64_t> shape) {
  std::vector<int64_t> strides;
  int64_t stride = 1;
  for (const int64_t length : shape) strides.push_back(std::exchange(stride, multiply_add(stride, length, 0)));
  return {std::move(shape), std::move(strides)};
}

Layout Layout::row_major(std::vector<int64_t> shape) {
  std::vector<int64_t> strides = column_major({shape.rbegin(), shape.rend()}).strides;
  std::ranges::reverse(strides);
  return {std::move(shape), std::move(strides)};
}

TensorView::TensorView(Bytes storage, ElementType type, Layout layout, bool big_endian)
    : storage_(std::move(storage)),
      type_(type),
      layout_(std::move(layout)),
      big_endian_(big_endian),
      size_(element_count(layout_.shape)) {
  if (layout_.strides.size() != layout_.shape.size()) throw damaged("a tensor has not one stride for each axis");
  const int64_t stored = std::ssize(storage_.view) / element_bytes(type_);
  if (size_ > 0 && last_element(layout_) >= stored) {
    throw damaged("a tensor of shape ", list_text(shape()), " reaches past the ", stored, " elements of its storage");
  }
}

bool TensorView::is_plain_float32() const {
  return type_ == ElementType::kF32 && !big_endian_ && size_ > 0 && is_row_major(layout_);
}

template <typename Out>
void TensorView::gather(Out* out) const {
  if (size_ == 0) return;
  const Layout layout = is_row_major(layout_) ? Layout{{size_}, {1}, layout_.offset} : layout_;
  const char* storage = storage_.view.data();
  switch (type_) {
    case ElementType::kF64:
      return convert_elements<double>(storage, layout, big_endian_, out);
    case ElementType::kF32:
      return convert_elements<float>(storage, layout, big_endian_, out);
    case ElementType::kF16:
      return convert_elements<Half>(storage, layout, big_endian_, out);
    case ElementType::kBF16:
      return convert_elements<BFloat16>(storage, layout, big_endian_, out);
    case ElementType::kI64:
      return convert_elements<int64_t>(storage, layout, big_endian_, out);
    case ElementType::kI32:
      return convert_elements<int32_t>(storage, layout, big_endian_, out);
    case ElementType::kI16:
      return convert_elements<int16_t>(storage, layout, big_endian_, out);
    case ElementType::kI8:
      return convert_elements<int8_t>(storage, layout, big_endian_, out);
    case ElementType::kU8:
    case ElementType::kBool:
      return convert_elements<uint8_t>(storage, layout, big_endian_, out);
  }
}

Array TensorView::to_array() const {
  const char* plain = is_plain_float32() ? storage_.view.data() + layout_.offset * sizeof(float) : nullptr;
  if (plain != nullptr && reinterpret_cast<uintptr_t>(plain) % alignof(float) == 0) {
    return {shape(), {storage_.owner, reinterpret_cast<const float*>(plain)}};
  }
  const std::shared_ptr<float[]> copy = std::make_unique_for_overwrite<float[]>(size_);  // NOLINT(*-c-arrays)
  if (plain != nullptr) {
    std::memcpy(copy.get(), plain, size_ * sizeof(float));
  } else {
    gather(copy.get());
  }
  return {shape(), {copy, copy.get()}};
}

std::vector<double> TensorView::to_doubles() const {
  std::vector<double> values(size_);
  gather(values.data());
  return values;
}

Arrays to_arrays(const TensorViews& views) {
  Arrays arrays;
  for (const auto& [name, view] : views) arrays.emplace(name, view.to_array());
  return arrays;
}

}  // namespace gan::containers
