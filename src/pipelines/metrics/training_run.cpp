#include "pipelines/metrics/training_run.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/files.h"
#include "base/log.h"
#include "base/mapped_file.h"
#include "checkpoint/content_error.h"
#include "checkpoint/json.h"
#include "weights/model_folder.h"

namespace gan::metrics {
namespace {

namespace fs = std::filesystem;

fs::path options_beside(const std::string& network) {
  return fs::path(network).parent_path() / "training_options.json";
}

bool is_checkpoint(const fs::path& path) {
  const std::string extension = lowercase(path.extension());
  if (path.filename().string().starts_with('.')) return false;
  return extension == ".pkl" || extension == ".pt" || extension == ".pth" || extension == ".safetensors" ||
         identify_file(path / weights::kTensorsName);
}

}  // namespace

bool is_run_folder(const std::string& network) {
  std::error_code ignored;
  return fs::is_directory(network, ignored) && !identify_file(fs::path(network) / weights::kTensorsName);
}

std::vector<std::string> list_snapshots(const std::vector<std::string>& networks) {
  std::vector<std::string> all;
  for (const std::string& network : networks) {
    if (!is_run_folder(network)) {
      all.push_back(network);
      continue;
    }
    std::vector<std::string> found;
    std::error_code ignored;
    for (const fs::path& path : fs::directory_iterator(network, ignored)) {
      if (is_checkpoint(path)) found.push_back(path);
    }
    // Beside its snapshots, a run of the TensorFlow code has network-final.pkl, and a pickle of its settings.
    std::erase_if(found, [](const fs::path& path) { return path.filename() == "submit_config.pkl"; });
    if (found.empty())
      throw UserError(network + ": this folder holds no snapshot. Name a training run's folder, or a checkpoint.");
    std::ranges::sort(found, {},
                      [](const std::string& path) { return std::pair(kimg_of(path).value_or(INFINITY), path); });
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

std::optional<double> kimg_of(const std::string& network) {
  constexpr std::string_view kPrefix = "network-snapshot-";
  const std::string stem = fs::path(network).stem();
  int64_t kimg = 0;
  if (!stem.starts_with(kPrefix) || std::from_chars(&stem[kPrefix.size()], &stem[stem.size()], kimg).ec != std::errc())
    return std::nullopt;
  return kimg;
}

bool is_in_a_run(const std::string& network) {
  return identify_file(network) && identify_file(options_beside(network));
}

std::optional<TrainingData> training_data_of(const std::string& network) {
  if (!is_in_a_run(network)) return std::nullopt;
  const fs::path file = options_beside(network);
  const nlohmann::json options = checkpoint::naming_file(file.string(), [&] {
    return read_mapped(file, [](const Bytes& bytes) { return checkpoint::parse_json(bytes.view); });
  });
  const nlohmann::json::json_pointer path("/training_set_kwargs/path"), mirrored("/training_set_kwargs/xflip");
  if (!options.contains(path) || !options.at(path).is_string()) return std::nullopt;
  return TrainingData{options.at(path).get<std::string>(), options.contains(mirrored) && options.at(mirrored) == true};
}

void append_to_run(const std::string& network, const std::string& metric, const std::string& line) {
  try {
    GrowingFile(fs::path(network).parent_path() / concat("metric-", metric, ".jsonl")).append(line + '\n');
  } catch (const UserError& error) {
    log::warning(error.what());
  }
}

}  // namespace gan::metrics
