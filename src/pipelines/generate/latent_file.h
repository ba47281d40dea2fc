// The readers of checkpoint/latents.h, for files on disk. Failures are UserErrors that name the file.
#pragma once

#include <filesystem>
#include <functional>

#include "checkpoint/latents.h"

namespace gan::generate {

using checkpoint::kNoisePrefix;

/// `visit` must keep nothing but the arrays that it reads.
void visit_latent_file(const std::filesystem::path& path, checkpoint::LatentKeys keys,
                       const std::function<void(checkpoint::LatentFile&)>& visit);

/// The array of the file's first entry.
checkpoint::Array read_latent_file(const std::filesystem::path& path, checkpoint::LatentKeys keys);

/// The noise that was fitted with a w, as LatentFile::noise gives it.
checkpoint::Arrays read_fitted_noise(const std::filesystem::path& path, size_t entry = 0,
                                     const std::vector<std::string>& layers = {});

checkpoint::DirectionFile read_direction_file(const std::filesystem::path& path);

}  // namespace gan::generate
