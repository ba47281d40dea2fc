#include "pipelines/generate/request.h"

namespace gan::generate {

std::vector<std::filesystem::path> named_files(const Request& request) {
  std::vector<std::filesystem::path> all;
  const auto add = [&](const LatentSource& source) {
    if (const auto* files = std::get_if<std::vector<std::filesystem::path>>(&source)) {
      all.insert(all.end(), files->begin(), files->end());
    }
  };
  if (request.latents) add(request.latents->source);
  if (request.mix.w) add(*request.mix.w);
  if (request.direction) add(*request.direction);
  return all;
}

}  // namespace gan::generate
