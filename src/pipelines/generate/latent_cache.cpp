#include "pipelines/generate/latent_cache.h"

#include <chrono>

namespace gan::generate {
namespace {

/// A file system's clock ticks every few milliseconds, so a second change within one tick leaves the version as it was.
bool has_settled(const FileVersion& version) {
  const auto modified = std::chrono::sys_time<std::chrono::nanoseconds>(std::chrono::nanoseconds(version.modified_ns));
  return version.size >= 0 && std::chrono::system_clock::now() - modified > std::chrono::milliseconds(20);
}

}  // namespace

const LatentCache::Paths& LatentCache::list(const std::filesystem::path& name) {
  Listing& listing = listings_[name];
  if (!stream_ && !listing.files.empty()) return listing.files;
  const FileVersion version = version_of(name);
  if (listing.version == version) return listing.files;
  const bool settled = has_settled(version);
  if (Paths files = files_named(name); files != listing.files) {
    listing.files = std::move(files);
    ++listing.changes;
  }
  listing.version = settled ? std::optional(version) : std::nullopt;
  return listing.files;
}

std::shared_ptr<const Latents> LatentCache::read(const Paths& names, Latents::Role role) {
  Paths files;
  for (const std::filesystem::path& name : names) {
    for (const std::filesystem::path& file : listings_.at(name).files) {
      if (!stream_) check_unchanged(file, first_versions_.try_emplace(file, version_of(file)).first->second);
      on_read(file);
      files.push_back(file);
    }
  }
  return std::make_shared<Latents>(files, role, model_);
}

std::shared_ptr<const Latents> LatentCache::load(const LatentSource& source, Latents::Role role, int64_t index) {
  constexpr int64_t kMostKeptBytes = int64_t{1} << 30;
  const auto* const names = std::get_if<Paths>(&source);
  if (names == nullptr) return std::make_shared<Latents>(source, role, model_);

  int64_t changes = 0;
  for (const std::filesystem::path& name : *names) {
    list(name);
    changes += listings_.at(name).changes;
  }
  if (const auto found = kept_.find({role, *names}); found != kept_.end() && found->second.changes == changes) {
    const Latents& latents = *found->second.latents;
    const int64_t wanted = std::min(index, latents.size() - 1);
    if (!stream_ || version_of(latents.file_of(wanted)) == latents.file_version(wanted)) return found->second.latents;
  }

  std::shared_ptr<const Latents> latents = read(*names, role);
  // A lone latent is quick to read again, and a long job may name a new one in every line.
  if (latents->size() == 1) return latents;
  kept_bytes_ += latents->bytes();
  if (kept_bytes_ > kMostKeptBytes) {
    kept_.clear();
    kept_bytes_ = latents->bytes();
  }
  kept_[{role, *names}] = {latents, changes};
  return latents;
}

}  // namespace gan::generate
