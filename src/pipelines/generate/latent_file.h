#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "checkpoint/array.h"

namespace gan::generate {

/// Reads the array in a .npy, .npz, .pt, .pkl or .safetensors file. If there are several, it takes the first of `keys`
/// that is there. Failures are UserErrors that name the file.
checkpoint::Array read_latent_file(const std::filesystem::path& path, std::span<const std::string_view> keys);

}  // namespace gan::generate
