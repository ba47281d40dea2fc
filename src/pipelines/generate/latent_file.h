#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "checkpoint/array.h"

namespace gan::pipelines {

/// The array in a .npy, .npz, .pt, .pkl or .safetensors file. Of several, the first of `keys` that is there. Failures
/// are UserErrors that name the file.
checkpoint::Array read_latent_file(const std::filesystem::path& path, std::span<const std::string_view> keys);

}  // namespace gan::pipelines
