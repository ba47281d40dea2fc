#pragma once

#include <cstdint>
#include <string_view>

namespace gan::checkpoint {

enum class Container : uint8_t { kTorchZip, kSafetensors, kTorchLegacy, kPickle };

/// Tells from a file's first bytes. For anything else, throws a ContentError that says what the file is instead.
Container identify(std::string_view bytes);

/// Such as "torch zip".
std::string_view container_name(Container container);

}  // namespace gan::checkpoint
