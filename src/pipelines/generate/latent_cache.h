#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "pipelines/generate/latents.h"

namespace gan::generate {

/// Keeps the latents that jobs lines name, so that N lines over a folder of N latents read each file once.
///
/// The lines of a file see each folder as it first was, and a file that is saved over fails the lines that would have
/// to read it again. The lines of a `stream` see the files as they are now, since a script may change them in between.
class LatentCache {
 public:
  using Paths = std::vector<std::filesystem::path>;

  LatentCache(models::GeneratorInfo model, bool stream) : model_(std::move(model)), stream_(stream) {}

  /// The files that a name stands for. Failures are UserErrors, here and below.
  const Paths& list(const std::filesystem::path& name);

  /// `index` is the latent that the line will take.
  std::shared_ptr<const Latents> load(const LatentSource& source, Latents::Role role, int64_t index);

  /// Is called with each file that is read.
  std::function<void(const std::filesystem::path&)> on_read = [](const std::filesystem::path&) {};

 private:
  struct Listing {
    std::optional<FileVersion> version;  ///< of the folder, if its next change is sure to give it another
    Paths files;
    int64_t changes = 0;
  };
  struct Kept {
    std::shared_ptr<const Latents> latents;
    int64_t changes = 0;  ///< the sum over its names' listings, when it was read
  };

  std::shared_ptr<const Latents> read(const Paths& names, Latents::Role role);

  models::GeneratorInfo model_;
  bool stream_;
  std::map<std::filesystem::path, Listing> listings_;
  std::map<std::filesystem::path, FileVersion> first_versions_;
  std::map<std::pair<Latents::Role, Paths>, Kept> kept_;
  int64_t kept_bytes_ = 0;
};

}  // namespace gan::generate
