#include "pipelines/restore/weights_folder.h"

namespace gan::restore {
namespace {

using weights::FixedNetwork;

std::vector<FixedNetwork> needed_networks(const Settings& settings) {
  using enum FixedNetwork;
  if (settings.task == Task::kUpscale) return {};
  if (settings.task == Task::kColorize) return {kColorization};
  if (settings.task == Task::kInpaint) return {kInpainting};
  if (settings.aligned) return {kRestoration};
  const FixedNetwork detector = settings.mobile_detector ? kMobileDetector : kResNetDetector;
  if (settings.detect_only) return {detector};
  return {detector, kRestoration, kParser};
}

}  // namespace

std::vector<std::filesystem::path> JobWeights::files() const {
  std::vector<std::filesystem::path> paths;
  if (upscaler) paths = upscaler->files();
  for (const WeightsFile& file : faces) paths.push_back(file.path);
  return paths;
}

JobWeights find_weights(const Job& job) {
  const Settings& settings = job.settings;
  // The unnamed upscaler is looked for with the others, so that one message lists all that are missing.
  const bool unnamed = settings.needs_upscaler() && settings.upscaler.name.empty();
  std::vector<FixedNetwork> networks = needed_networks(settings);
  if (unnamed) networks.push_back(FixedNetwork::kUpsampler);
  JobWeights weights{hub::find_weights(networks, job.weights_dir)};
  if (unnamed) {
    weights.upscaler.emplace(weights.faces.back().path);
    weights.faces.pop_back();
  } else if (settings.needs_upscaler()) {
    weights.upscaler.emplace(settings.upscaler, job.weights_dir);
  }
  return weights;
}

}  // namespace gan::restore
