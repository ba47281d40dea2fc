#pragma once

#include <cstdint>
#include <string_view>

namespace gan::checkpoint {

enum class Container : uint8_t { kTorchZip, kSafetensors, kTorchLegacy, kPickle };

/// Detects a checkpoint's format from its first bytes. For any other file, throws a ContentError that says what it is.
Container identify(std::string_view bytes);

/// The format's name, such as "torch zip".
std::string_view container_name(Container container);

}  // namespace gan::checkpoint
