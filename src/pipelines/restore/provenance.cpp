#include "pipelines/restore/provenance.h"

#include <array>
#include <future>

#include "pipelines/restore/inputs.h"
#include "weights/model_folder.h"
#include "weights_convert/convert.h"

namespace gan::restore {
namespace {

using jobs::Provenance;

/// A converted model names the checkpoint that it came from, so converting one changes no record.
std::string digest_of_weights(const std::filesystem::path& path) {
  const std::filesystem::path file = convert::tensors_file(path);
  std::optional<weights::AnyModel> converted = weights::read_description(file);
  if (converted && !source_of(*converted).sha256.empty())
    return source_of(*converted).sha256.substr(0, jobs::kDigestDigits);
  return jobs::digest_of_file(file);
}

const char* key_of(weights::FixedNetwork network) {
  using enum weights::FixedNetwork;
  if (network == kResNetDetector || network == kMobileDetector) return "detector";
  return network == kParser ? "parser" : network == kUpsampler ? "upsampler" : "codeformer";
}

void add_detection(const Settings& settings, Provenance& record) {
  record["detection_model"] = settings.mobile_detector ? "retinaface_mobile0.25" : "retinaface_resnet50";
  record["detection_size"] = settings.detection_size;
  record["detection_threshold"] = settings.detection_threshold;
  if (settings.max_faces) record["max_faces"] = *settings.max_faces;
  if (settings.centre_only) record["only_center_face"] = true;
}

void add_pasting(const Settings& settings, Provenance& record) {
  record["upscale"] = settings.upscale;
  if (settings.upsample_background) record["bg_upsampler"] = "realesrgan";
  if (settings.upsample_faces) record["face_upsample"] = true;
  if (settings.upsample_background || settings.upsample_faces) record["bg_tile"] = settings.tile;
  if (settings.draw_boxes) record["draw_box"] = true;
}

Provenance settings_provenance(const Job& job, const std::vector<WeightsFile>& weights) {
  const Settings& settings = job.settings;
  std::vector<std::future<std::string>> digests;
  digests.reserve(weights.size());
  for (const WeightsFile& file : weights) digests.push_back(std::async(digest_of_weights, file.path));

  Provenance record = {
      {"command", std::array{"restore", "colorize", "inpaint"}.at(static_cast<size_t>(settings.task))}};
  for (size_t i = 0; i < weights.size(); ++i) record[key_of(weights[i].network)] = digests[i].get();
  if (!settings.mask.empty()) {
    record["mask"] = settings.mask.filename().string();
    record["mask_digest"] = jobs::digest_of_file(settings.mask);
  }
  if (settings.task == Task::kRestore) {
    record["fidelity_weight"] = settings.fidelity;
    record["gray"] = std::array{"auto", "on", "off"}.at(static_cast<size_t>(settings.gray));
    if (settings.aligned) record["has_aligned"] = true;
  }
  if (settings.whole_photos()) {
    add_detection(settings, record);
    add_pasting(settings, record);
  }
  if (is_video(job)) {
    if (settings.compare) record["compare"] = true;
    if (job.save_frames) record["save_frames"] = true;
    if (!job.frame_rate.empty()) record["save_video_fps"] = job.frame_rate;
  }
  return record;
}

}  // namespace

JobProvenance::JobProvenance(const Job& job) : weights_(find_weights(job)) {
  for (const WeightsFile& file : weights_) versions_[file.path] = version_of(file.path);
  if (!job.settings.mask.empty()) versions_[job.settings.mask] = version_of(job.settings.mask);
  settings_ = std::async(settings_provenance, job, weights_);
}

void JobProvenance::confirm() const {
  settings_.get();
  for (const auto& [path, version] : versions_) check_unchanged(path, version);
}

Provenance JobProvenance::of(const std::filesystem::path& input) const {
  Provenance record = {{"input", input.filename().string()}, {jobs::kInputDigest, jobs::digest_of_file(input)}};
  record.update(std::shared_future(settings_).get());
  return record;
}

Provenance crop_provenance(const Provenance& result) {
  Provenance record = Provenance::object();
  for (const char* key : {"input", jobs::kInputDigest, "command", "detector", "detection_model", "detection_size",
                          "detection_threshold", "max_faces", "only_center_face", "frame"}) {
    if (result.contains(key)) record[key] = result[key];
  }
  return record;
}

}  // namespace gan::restore
