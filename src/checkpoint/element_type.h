#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gan::checkpoint {

enum class ElementType : uint8_t { kF64, kF32, kF16, kBF16, kI64, kI32, kI16, kI8, kU64, kU32, kU16, kU8, kBool };

int64_t element_bytes(ElementType type);

/// The dtype that each format means by a name such as "F32", "FloatStorage" or "f4". Any other name is a ContentError.
ElementType safetensors_element_type(std::string_view name);
ElementType torch_element_type(std::string_view storage_class);
ElementType numpy_element_type(std::string_view code);

std::optional<ElementType> find_numpy_element_type(std::string_view code);

}  // namespace gan::checkpoint
