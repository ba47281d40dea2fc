#include "pipelines/generate/origin.h"

#include "base/error.h"
#include "base/text.h"

namespace gan::generate {

void check_origin(const Origin& origin, const std::vector<jobs::Provenance>& records) {
  struct Part {
    const char *digest, *name, *what, *flag;
  };
  constexpr Part kParts[] = {{"sha256", "model", "another model", "--network"},
                             {"architecture", "model", "another model", "--network"},
                             {"latent_digest", "latents", "other latents", "--projected-w or --z"},
                             {"mix_digest", "mix_w", "other styles", "--mix-w"},
                             {"direction_digest", "direction", "another direction", "--direction"},
                             {"upscaler_digest", "upscaler", "another upscaler", "--upscaler"},
                             {"audio_digest", "audio", "another sound", "--audio"}};
  for (const auto& [digest, name, what, flag] : kParts) {
    if (!origin.digests.contains(digest)) continue;
    bool differs = false, matches = false;
    for (const jobs::Provenance& record : records) {
      if (record.contains(digest)) (record[digest] == origin.digests[digest] ? matches : differs) = true;
    }
    if (matches || !differs) continue;
    throw UserError(concat(origin.file.string(), ": it was made with ", what, ", then called ",
                           origin.digests.value(name, jobs::Provenance()).dump(), ". Name that with ", flag, "."));
  }
}

}  // namespace gan::generate
