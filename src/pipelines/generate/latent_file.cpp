#include "pipelines/generate/latent_file.h"

#include "checkpoint/content_error.h"

namespace gan::generate {

void visit_latent_file(const std::filesystem::path& path, checkpoint::LatentKeys keys,
                       const std::function<void(checkpoint::LatentFile&)>& visit) {
  checkpoint::naming_file(path.string(), [&] {
    visit_mapped(path, [&](const Bytes& bytes) {
      checkpoint::LatentFile file(bytes, keys);
      visit(file);
    });
  });
}

checkpoint::Array read_latent_file(const std::filesystem::path& path, checkpoint::LatentKeys keys) {
  checkpoint::Array latents;
  visit_latent_file(path, keys, [&](checkpoint::LatentFile& file) { latents = file.latents(0); });
  return latents;
}

checkpoint::Arrays read_fitted_noise(const std::filesystem::path& path, size_t entry,
                                     const std::vector<std::string>& layers) {
  checkpoint::Arrays maps;
  visit_latent_file(path, checkpoint::kWKeys, [&](checkpoint::LatentFile& file) {
    if (entry < file.size()) maps = file.noise(entry, layers);  // It may have been saved over, which the caller checks.
  });
  return maps;
}

checkpoint::DirectionFile read_direction_file(const std::filesystem::path& path) {
  return checkpoint::naming_file(path.string(), [&] { return read_mapped(path, checkpoint::parse_directions); });
}

}  // namespace gan::generate
