#include "hub/fixed_weights.h"

#include <system_error>

#include "base/error.h"
#include "base/text.h"
#include "hub/cache.h"
#include "weights/model_folder.h"
#include "weights_convert/convert.h"

namespace gan::hub {
namespace {

namespace fs = std::filesystem;
using weights::FixedNetwork;

Entry entry_for(FixedNetwork network) {
  return find_entry(std::string(network == FixedNetwork::kVgg16Trunk ? "vgg16-trunk" : names_of(network).file)).value();
}

UserError not_in_folder(const fs::path& folder, const std::vector<Entry>& missing) {
  std::string message = concat(folder.string(), ": weights are missing. Leave out --weights-dir to have them ",
                               "downloaded, or put these in that folder:");
  for (const Entry& entry : missing) {
    message += concat("\n  ", entry.url.shown());
    if (!entry.url.location().ends_with("/" + entry.file)) message += concat("\n    as ", entry.file);
    message += concat("\n    licence: ", entry.licence);
  }
  return UserError(message);
}

/// Looks for a converted folder called `name`, and for the file in each form in which it is published.
std::optional<fs::path> search(const fs::path& folder, const std::string& name,
                               const weights::FixedNetworkNames& names) {
  const fs::path stem = fs::path(names.file).stem();
  for (const fs::path& place : {folder, folder / names.folder, folder / "weights" / names.folder, folder / "weights"}) {
    for (const fs::path& path : {place / name / weights::kTensorsName, place / stem / weights::kTensorsName,
                                 place / concat(stem.string(), ".safetensors"), place / names.file,
                                 place / (names.other_file.empty() ? names.file : names.other_file)}) {
      if (std::error_code ignored; fs::exists(path, ignored)) return path;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> find_in_folder(FixedNetwork network, const fs::path& folder) {
  return search(folder, entry_for(network).name, names_of(network));
}

std::string upscaler_name(const fs::path& path) {
  const fs::path last = (absolute(path) / "").lexically_normal().parent_path().filename();
  return last.extension() == ".pth" || last.extension() == ".safetensors" ? last.stem() : last;
}

fs::path find_upscaler(const std::string& text, const fs::path& folder) {
  if (std::error_code ignored; fs::is_regular_file(text, ignored) || text.find('/') != std::string::npos) return text;
  const std::string name = upscaler_name(text), file = name + ".pth";
  weights::FixedNetworkNames names = names_of(FixedNetwork::kRrdbNetX4);
  names.file = file;
  const Settings downloads = settings_from_environment();
  const std::optional<fs::path> root = folder.empty() ? downloads.folder : folder;
  if (const std::optional<fs::path> path = root ? search(*root, name, names) : std::nullopt) return *path;

  std::vector<std::string> official;
  for (const Entry& entry : catalogue()) {
    if (entry.family != kUpscalerFamily) continue;
    official.push_back(entry.name);
    if (entry.file != file) continue;
    if (!folder.empty()) throw not_in_folder(folder, {entry});
    return fetch(std::span(&entry, 1), downloads).front();
  }
  throw UserError(concat(name, ": there is no such upscaler.", did_you_mean(name, official), " The official ones are ",
                         join(official, ", "), ". For another, give its path, or its folder as --weights-dir."));
}

std::vector<WeightsFile> find_weights(const std::vector<FixedNetwork>& networks, const fs::path& folder) {
  const Settings downloads = settings_from_environment();
  const std::optional<fs::path> root = folder.empty() ? downloads.folder : folder;
  std::vector<WeightsFile> files;
  std::vector<Entry> missing;
  for (const FixedNetwork network : networks) {
    const std::optional<fs::path> path = root ? find_in_folder(network, *root) : std::nullopt;
    files.push_back({network, path.value_or("")});
    if (!path) missing.push_back(entry_for(network));
  }
  if (!missing.empty() && !folder.empty()) throw not_in_folder(folder, missing);

  const std::vector<fs::path> fetched = fetch(missing, downloads);
  for (auto next = fetched.begin(); WeightsFile& file : files) {
    if (file.path.empty()) file.path = *next++;
  }
  return files;
}

std::vector<weights::FixedModel> open_weights(const std::vector<FixedNetwork>& networks, const fs::path& folder) {
  std::vector<weights::FixedModel> models;
  for (const auto& [network, path] : find_weights(networks, folder)) {
    models.push_back(convert::open_fixed_model(path, network));
  }
  return models;
}

}  // namespace gan::hub
