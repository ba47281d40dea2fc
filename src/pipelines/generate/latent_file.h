#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "checkpoint/array.h"

namespace gan::generate {

/// Reads the array in a .npy, .npz, .pt, .pkl or .safetensors file. If there are several, it takes the first of `keys`
/// that is there. Failures are UserErrors that name the file.
checkpoint::Array read_latent_file(const std::filesystem::path& path, std::span<const std::string_view> keys);

/// A projector saves the noise that it fitted beside its w, under this and each layer's name.
inline constexpr std::string_view kNoisePrefix = "noise.";

/// The fitted noise in an .npz, by its layers' names. It is empty for any other file.
checkpoint::Arrays read_fitted_noise(const std::filesystem::path& path);

struct DirectionFile {
  checkpoint::Array directions;  ///< if there are several, the first axis counts them
  std::optional<std::pair<int64_t, int64_t>>
      rows{};  ///< those of w that the file says it is for: the first, and the end
};

/// Reads one direction, or a bank of them as GANSpace, encoder4editing and rosinality's factorisation write it.
DirectionFile read_direction_file(const std::filesystem::path& path);

}  // namespace gan::generate
