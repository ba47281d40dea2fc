#include "pipelines/generate/latent_file.h"

#include "base/text.h"
#include "checkpoint/content_error.h"
#include "media/npz_writer.h"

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

std::string encode_latent_file(std::span<const float> ws, int64_t w_dim, const checkpoint::Arrays& noise,
                               std::string_view provenance) {
  constexpr auto kFloats = media::NpyType::kFloats;
  std::vector<media::NpzArray> arrays{{"w", kFloats, {1, std::ssize(ws) / w_dim, w_dim}, ws.data()}};
  for (const auto& [layer, map] : noise) {
    arrays.push_back({concat(checkpoint::kNoisePrefix, layer), kFloats, map.shape, map.data.get()});
  }
  return media::encode_npz(arrays, provenance);
}

}  // namespace gan::generate
