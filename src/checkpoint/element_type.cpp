#include "checkpoint/element_type.h"

#include <algorithm>
#include <array>

#include "checkpoint/content_error.h"

namespace gan::checkpoint {
namespace {

struct Spelling {
  ElementType type;
  int64_t bytes;
  std::string_view safetensors, torch, numpy;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {ElementType::kF64, 8, "F64", "DoubleStorage", "f8"},
    {ElementType::kF32, 4, "F32", "FloatStorage", "f4"},
    {ElementType::kF16, 2, "F16", "HalfStorage", "f2"},
    {ElementType::kBF16, 2, "BF16", "BFloat16Storage", ""},
    {ElementType::kI64, 8, "I64", "LongStorage", "i8"},
    {ElementType::kI32, 4, "I32", "IntStorage", "i4"},
    {ElementType::kI16, 2, "I16", "ShortStorage", "i2"},
    {ElementType::kI8, 1, "I8", "CharStorage", "i1"},
    {ElementType::kU64, 8, "U64", "", "u8"},
    {ElementType::kU32, 4, "U32", "", "u4"},
    {ElementType::kU16, 2, "U16", "", "u2"},
    {ElementType::kU8, 1, "U8", "ByteStorage", "u1"},
    {ElementType::kU8, 1, "", "UntypedStorage", ""},
    {ElementType::kBool, 1, "BOOL", "BoolStorage", "b1"},
});

std::optional<ElementType> find_type(std::string_view name, std::string_view Spelling::* format) {
  const auto* found = std::ranges::find(kSpellings, name, format);
  return name.empty() || found == kSpellings.end() ? std::nullopt : std::optional(found->type);
}

ElementType type_of(std::string_view name, std::string_view Spelling::* format) {
  if (const std::optional<ElementType> type = find_type(name, format)) return *type;
  throw ContentError("a tensor has the element type ", excerpt(name),
                     ", which cannot be read. Save the weights as float32 or float16.");
}

}  // namespace

int64_t element_bytes(ElementType type) { return std::ranges::find(kSpellings, type, &Spelling::type)->bytes; }

ElementType safetensors_element_type(std::string_view name) { return type_of(name, &Spelling::safetensors); }
ElementType torch_element_type(std::string_view storage_class) { return type_of(storage_class, &Spelling::torch); }
ElementType numpy_element_type(std::string_view code) { return type_of(code, &Spelling::numpy); }

std::optional<ElementType> find_numpy_element_type(std::string_view code) { return find_type(code, &Spelling::numpy); }

}  // namespace gan::checkpoint
