#pragma once

#include <array>

#include "pipelines/generate/latent_file.h"

namespace gan::test {

/// The array of that name in a file of latents or directions.
inline checkpoint::Array read_latent_file(const std::filesystem::path& path, std::string_view name = "w") {
  checkpoint::Array latents;
  generate::visit_latent_file(path, std::array{name}, [&](checkpoint::LatentFile& file) { latents = file.latents(0); });
  return latents;
}

}  // namespace gan::test
