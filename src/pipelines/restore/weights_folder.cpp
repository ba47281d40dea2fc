#include "pipelines/restore/weights_folder.h"

#include <system_error>

#include "base/error.h"
#include "base/text.h"
#include "hub/cache.h"
#include "weights/model_folder.h"

namespace gan::restore {
namespace {

namespace fs = std::filesystem;
using weights::FaceNetwork;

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

UserError not_in_folder(const fs::path& folder, const std::vector<hub::Entry>& missing) {
  std::string message = concat(folder.string(), ": weights are missing. Leave out --weights-dir to have them ",
                               "downloaded, or put these in that folder:");
  for (const hub::Entry& entry : missing)
    message += concat("\n  ", entry.url.shown(), "\n    licence: ", entry.licence);
  return UserError(message);
}

}  // namespace

std::vector<WeightsFile> find_weights(const Job& job) {
  const hub::Settings downloads = hub::settings_from_environment();
  const std::optional<fs::path> root = job.weights_dir.empty() ? downloads.folder : job.weights_dir;
  std::vector<WeightsFile> files;
  std::vector<hub::Entry> missing;
  for (const FaceNetwork network : needed_networks(job.settings)) {
    const std::optional<fs::path> path = root ? find(*root, names_of(network)) : std::nullopt;
    files.push_back({network, path.value_or("")});
    if (!path) missing.push_back(hub::find_entry(std::string(names_of(network).file)).value());
  }
  if (!missing.empty() && !job.weights_dir.empty()) throw not_in_folder(job.weights_dir, missing);

  const std::vector<fs::path> fetched = hub::fetch(missing, downloads);
  for (auto next = fetched.begin(); WeightsFile& file : files) {
    if (file.path.empty()) file.path = *next++;
  }
  return files;
}

}  // namespace gan::restore
