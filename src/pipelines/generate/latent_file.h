// Files of latents: the readers of checkpoint/latents.h for files on disk, and the one writer. Failures are UserErrors
// that name the file.
#pragma once

#include <filesystem>
#include <functional>

#include "checkpoint/latents.h"

namespace gan::generate {

/// `visit` must keep nothing but the arrays that it reads.
void visit_latent_file(const std::filesystem::path& path, checkpoint::LatentKeys keys,
                       const std::function<void(checkpoint::LatentFile&)>& visit);

/// The noise that was fitted with a w, as LatentFile::noise gives it.
checkpoint::Arrays read_fitted_noise(const std::filesystem::path& path, size_t entry = 0,
                                     const std::vector<std::string>& layers = {});

checkpoint::DirectionFile read_direction_file(const std::filesystem::path& path);

/// The bytes of an .npz as NVIDIA's projector writes it, with `ws` as [1,num_ws,w_dim], and any fitted noise beside it.
std::string encode_latent_file(std::span<const float> ws, int64_t w_dim, const checkpoint::Arrays& noise,
                               std::string_view provenance);

}  // namespace gan::generate
