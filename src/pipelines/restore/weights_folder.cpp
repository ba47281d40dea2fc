#include "pipelines/restore/weights_folder.h"

namespace gan::restore {
namespace {

using weights::FixedNetwork;

std::vector<FixedNetwork> needed_networks(const Settings& settings) {
  using enum FixedNetwork;
  if (settings.task == Task::kColorize) return {kColorization};
  if (settings.task == Task::kInpaint) return {kInpainting};
  if (settings.aligned) return {kRestoration};
  const FixedNetwork detector = settings.mobile_detector ? kMobileDetector : kResNetDetector;
  if (settings.detect_only) return {detector};
  std::vector networks{detector, kRestoration, kParser};
  if (settings.upsample_background || settings.upsample_faces) networks.push_back(kUpsampler);
  return networks;
}

}  // namespace

std::vector<WeightsFile> find_weights(const Job& job) {
  return hub::find_weights(needed_networks(job.settings), job.weights_dir);
}

}  // namespace gan::restore
