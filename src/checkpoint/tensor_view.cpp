#include "checkpoint/tensor_view.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/huge_pages.h"
#include "checkpoint/byte_reader.h"
#include "checkpoint/content_error.h"
#include "checkpoint/limits.h"

namespace gan::checkpoint {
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

/// The storage index of the last element of a layout, which must not be empty.
int64_t last_element(const Layout& layout) {
  int64_t last = multiply_add(0, 0, layout.offset);
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    last = multiply_add(layout.shape[axis] - 1, layout.strides[axis], last);
  }
  return last;
}

/// Whether a layout, which must not be empty, is contiguous in row-major order. An axis of length 1 may have any
/// stride.
bool is_row_major(const Layout& layout) {
  int64_t dense_stride = 1;
  for (size_t axis = layout.shape.size(); axis-- > 0;) {
    if (layout.shape[axis] != 1 && layout.strides[axis] != dense_stride) return false;
    dense_stride *= layout.shape[axis];
  }
  return true;
}

/// Calls `visit` with the number of the first element of each run along the last axis, in row-major order.
template <typename Visit>
void for_each_row(const Layout& layout, size_t axis, int64_t first, const Visit& visit) {
  if (axis + 1 == layout.shape.size()) return visit(first);
  for (int64_t i = 0; i < layout.shape[axis]; ++i)
    for_each_row(layout, axis + 1, first + i * layout.strides[axis], visit);
}

struct Half {
  uint16_t bits;

  operator float() const {  // NOLINT(google-explicit-constructor): stands in for a number
    const uint32_t sign = (bits & 0x8000U) << 16;
    const uint32_t magnitude = bits & 0x7FFFU;
    // Moved into a float's fields, the exponent is short by the difference of the two biases.
    const float finite = std::bit_cast<float>(sign | magnitude << 13) * 0x1p112F;
    const uint32_t infinity_or_nan = magnitude >= 0x7C00U ? 0x7F800000U : 0;
    return std::bit_cast<float>(std::bit_cast<uint32_t>(finite) | infinity_or_nan);
  }
};

struct BFloat16 {
  uint16_t bits;

  operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }  // NOLINT(google-explicit-constructor)
};

template <typename Stored>
Stored load_big_endian(const char* bytes) {
  std::array<char, sizeof(Stored)> reversed{};
  std::reverse_copy(bytes, bytes + sizeof(Stored), reversed.begin());
  return load<Stored>(reversed.data());
}

template <typename Stored, typename Out>
void convert_elements(const char* storage, const Layout& layout, bool big_endian, Out* out) {
  const int64_t length = layout.shape.back();
  const int64_t stride = layout.strides.back();
  for_each_row(layout, 0, layout.offset, [&](int64_t first) {
    Out* row = std::exchange(out, out + length);
    for (int64_t i = 0; i < length; ++i) {
      const char* bytes = storage + (first + i * stride) * sizeof(Stored);
      row[i] = static_cast<Out>(big_endian ? load_big_endian<Stored>(bytes) : load<Stored>(bytes));
    }
  });
}

}  // namespace

Layout Layout::column_major(std::vector<int64_t> shape) {
  std::vector<int64_t> strides;
  strides.reserve(shape.size());
  int64_t stride = 1;
  for (const int64_t length : shape) strides.push_back(std::exchange(stride, multiply_add(stride, length, 0)));
  return {std::move(shape), std::move(strides)};
}

Layout Layout::row_major(std::vector<int64_t> shape) {
  std::vector<int64_t> strides = column_major({shape.rbegin(), shape.rend()}).strides;
  std::ranges::reverse(strides);
  return {std::move(shape), std::move(strides)};
}

int64_t byte_count(const std::vector<int64_t>& shape, ElementType type) {
  return multiply_add(element_count(shape), element_bytes(type), 0);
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

const char* TensorView::plain_floats() const {
  const bool plain = type_ == ElementType::kF32 && !big_endian_ && size_ > 0 && is_row_major(layout_);
  return plain ? storage_.view.data() + layout_.offset * sizeof(float) : nullptr;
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
    case ElementType::kU64:
      return convert_elements<uint64_t>(storage, layout, big_endian_, out);
    case ElementType::kU32:
      return convert_elements<uint32_t>(storage, layout, big_endian_, out);
    case ElementType::kU16:
      return convert_elements<uint16_t>(storage, layout, big_endian_, out);
    case ElementType::kU8:
    case ElementType::kBool:
      return convert_elements<uint8_t>(storage, layout, big_endian_, out);
  }
}

void TensorView::copy_to(float* out) const {
  if (const char* floats = plain_floats()) {
    std::memcpy(out, floats, size_ * sizeof(float));
  } else {
    gather(out);
  }
}

std::vector<double> TensorView::to_doubles() const {
  std::vector<double> values(size_);
  gather(values.data());
  return values;
}

Arrays to_arrays(const TensorViews& views) {
  constexpr int64_t kLine = 16;  // each copy starts on a cache line
  const auto room_for = [](const TensorView& view) { return (view.size() + kLine - 1) / kLine * kLine; };
  int64_t room = 0;
  for (const auto& [name, view] : views) room += room_for(view);
  const std::shared_ptr<float> copies = allocate_floats(room);

  Arrays arrays;
  float* next = copies.get();
  for (const auto& [name, view] : views) {
    view.copy_to(next);
    view.release_storage();
    arrays[name] = {view.shape(), {copies, std::exchange(next, next + room_for(view))}};
  }
  return arrays;
}

Array to_array(const TensorView& view) { return to_arrays({{"", view}}).at(""); }

}  // namespace gan::checkpoint
