// Which Real-ESRGAN a job asks for, and its weights. No torch header, so that the command line can fill it in.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jobs/provenance.h"

namespace gan::upscale {

inline constexpr const char* kUsualUpscaler = "RealESRGAN_x4plus";
inline constexpr int kUsualTile = 1024;

struct Choice {
  std::string name{};               ///< as hub::find_upscaler takes it; empty for none
  std::optional<double> denoise{};  ///< for realesr-general-x4v3, from 0 to 1

  auto operator<=>(const Choice&) const = default;
};

/// The files of an upscaler. Failures are UserErrors.
class Weights {
 public:
  /// Finds them in `folder`, or if that is empty in the cache, into which they are downloaded.
  Weights(const Choice& choice, const std::filesystem::path& folder);
  explicit Weights(std::filesystem::path file) : files_{std::move(file)} {}

  const std::vector<std::filesystem::path>& files() const { return files_; }

  /// Their part of a record. This reads the files.
  jobs::Provenance provenance() const;

  weights::FixedModel open() const;

 private:
  std::string name_;
  std::vector<std::filesystem::path> files_;  ///< a second one denoises weakly, and is blended with the first
  std::optional<double> denoise_;
};

}  // namespace gan::upscale
