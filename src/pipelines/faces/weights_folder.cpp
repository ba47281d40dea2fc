#include "pipelines/faces/weights_folder.h"

#include <system_error>

#include "base/error.h"
#include "base/system.h"
#include "base/text.h"
#include "weights/model_folder.h"

namespace gan::pipelines::faces {
namespace {

namespace fs = std::filesystem;
using weights::FaceNetwork;

constexpr const char* kReleases = "https://github.com/sczhou/CodeFormer/releases/download/v0.1.0/";

std::vector<FaceNetwork> needed_networks(const Settings& settings) {
  using enum FaceNetwork;
  if (settings.task == Task::kColorize) return {kColorization};
  if (settings.task == Task::kInpaint) return {kInpainting};
  if (settings.aligned) return {kRestoration};
  const FaceNetwork detector = settings.mobile_detector ? kMobileDetector : kResNetDetector;
  if (settings.detect_only) return {detector};
  std::vector networks{detector, kRestoration, kParser};
  if (settings.upsample_background || settings.upsample_faces) networks.push_back(kUpsampler);
  return networks;
}

std::optional<fs::path> find(const fs::path& root, const weights::FaceNetworkNames& names) {
  const fs::path stem = fs::path(names.file).stem();
  for (const fs::path& folder : {root, root / names.folder, root / "weights" / names.folder}) {
    for (const fs::path& path :
         {folder / stem / weights::kTensorsName, folder / concat(stem.string(), ".safetensors"), folder / names.file}) {
      if (std::error_code ignored; fs::exists(path, ignored)) return path;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<WeightsFile> find_weights(const Job& job) {
  const fs::path root = job.weights_dir.empty() ? cache_folder().value_or("") / "weights" : job.weights_dir;
  std::vector<WeightsFile> files;
  std::string missing;
  for (const FaceNetwork network : needed_networks(job.settings)) {
    if (const auto path = find(root, names_of(network))) {
      files.push_back({network, *path});
    } else {
      missing += concat("\n  ", kReleases, names_of(network).file);
    }
  }
  if (missing.empty()) return files;
  throw UserError(concat(root.string(), ": weights are missing. Download these into that folder, or name the one that ",
                         "has them with --weights-dir. CodeFormer's licence allows non-commercial use only.", missing));
}

}  // namespace gan::pipelines::faces
