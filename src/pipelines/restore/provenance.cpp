#include "pipelines/restore/provenance.h"

#include <array>
#include <future>

#include "base/text.h"
#include "pipelines/restore/inputs.h"

namespace gan::restore {
namespace {

using jobs::Provenance;

const char* key_of(weights::FixedNetwork network) {
  using enum weights::FixedNetwork;
  if (network == kResNetDetector || network == kMobileDetector) return "detector";
  return network == kParser ? "parser" : "codeformer";
}

void add_detection(const Settings& settings, Provenance& record) {
  record["detection_model"] = settings.mobile_detector ? "retinaface_mobile0.25" : "retinaface_resnet50";
  record["detection_size"] = settings.detection_size;
  record["detection_threshold"] = settings.detection_threshold;
  if (!settings.turn) record["turn"] = "off";
  if (!settings.faces.empty()) record["faces"] = jobs::shortened(join(settings.faces, ","));
  if (settings.min_face > 0) record["min_face"] = settings.min_face;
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

void add_video(const Job& job, Provenance& record) {
  if (job.settings.whole_photos() && !job.settings.smooth) record["smooth"] = "off";
  if (job.settings.compare) record["compare"] = true;
  if (job.save_frames) record["save_frames"] = true;
  if (!job.frame_rate.empty()) record["save_video_fps"] = job.frame_rate;
  jobs::record_codec(job.codec, media::video_format_by_name("video" + job.codec.extension()).value(), record);
}

Provenance settings_provenance(const Job& job, const JobWeights& weights) {
  const Settings& settings = job.settings;
  std::vector<std::future<std::string>> digests;
  digests.reserve(weights.faces.size());
  for (const WeightsFile& file : weights.faces) digests.push_back(std::async(jobs::digest_of_weights, file.path));
  const Provenance upscaler = weights.upscaler ? weights.upscaler->provenance() : Provenance::object();

  Provenance record = {
      {"command", std::array{"restore", "colorize", "inpaint", "upscale"}.at(static_cast<size_t>(settings.task))}};
  for (size_t i = 0; i < digests.size(); ++i) record[key_of(weights.faces[i].network)] = digests[i].get();
  record.update(upscaler);
  if (settings.task == Task::kUpscale) {
    record["outscale"] = settings.outscale;
    if (settings.tile != upscale::kUsualTile) record["tile"] = settings.tile;
  }
  if (!settings.mask.empty()) {
    record["mask"] = settings.mask.filename().string();
    record["mask_digest"] = jobs::digest_of_file(settings.mask);
  }
  if (settings.task == Task::kRestore) {
    record["fidelity_weight"] =
        settings.fidelities.size() == 1 ? Provenance(settings.fidelities[0]) : Provenance(settings.fidelities);
    if (settings.blend != 1) record["blend"] = settings.blend;
    record["gray"] = std::array{"auto", "on", "off"}.at(static_cast<size_t>(settings.gray));
    if (settings.aligned) record["has_aligned"] = true;
  }
  if (settings.whole_photos()) {
    add_detection(settings, record);
    add_pasting(settings, record);
  }
  if (settings.metadata != media::MetadataKept::kBasic) {
    record["metadata"] = settings.metadata == media::MetadataKept::kAll ? "all" : "none";
  }
  return record;
}

}  // namespace

JobProvenance::JobProvenance(const Job& job) : job_(job), weights_(find_weights(job)) {
  for (const std::filesystem::path& file : weights_.files()) versions_[file] = version_of(file);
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
  if (is_video(input)) add_video(job_, record);
  if (media::quality_counts(job_.format, job_.quality)) record["quality"] = *job_.quality;
  return record;
}

Provenance result_provenance(Provenance input, size_t result) {
  if (const auto values = input.find("fidelity_weight"); values != input.end() && values->is_array()) {
    *values = values->at(result).get<double>();
  }
  return input;
}

Provenance crop_provenance(const Provenance& result) {
  Provenance record = Provenance::object();
  for (const char* key :
       {"input", jobs::kInputDigest, "command", "detector", "detection_model", "detection_size", "detection_threshold",
        "turn", "faces", "min_face", "max_faces", "only_center_face", "metadata", "smooth", "quality", "frame"}) {
    if (result.contains(key)) record[key] = result[key];
  }
  return record;
}

}  // namespace gan::restore
