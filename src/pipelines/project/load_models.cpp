#include "pipelines/project/load_models.h"

#include <ATen/ops/tensor.h>

#include "base/log.h"
#include "base/text.h"
#include "hub/fixed_weights.h"
#include "hub/network.h"
#include "pipelines/generate/latents.h"
#include "pipelines/generate/request_checker.h"

namespace gan::project {
namespace {

at::Tensor tensor_of(std::span<const float> values, at::IntArrayRef shape) {
  return at::tensor(at::ArrayRef(values.data(), values.size())).view(shape);
}

std::string digest_of_tensor(const at::Tensor& tensor) {
  return jobs::digest_of(std::span(tensor.const_data_ptr<float>(), tensor.numel()));
}

}  // namespace

Models load_models(const Job& job) {
  Models models{hub::open_network(job.network), {}};
  const models::GeneratorInfo info(models.generator);
  if (job.settings.label) generate::check_class(info, *job.settings.label);
  if (!job.start.empty()) {
    const generate::Latents latents(std::vector{job.start}, generate::Latents::Role::kW, info);
    if (latents.size() > 1)
      log::info(concat(job.start.string(), ": the search starts from the first of its ", latents.size(), " latents."));
    models.given_ws = tensor_of(latents[0], {info.num_ws, info.w_dim});
    if (const auto noise = latents.noise_of(0)) {
      for (const auto& [layer, map] : *noise) models.given_noise[layer] = tensor_of(map.values(), map.shape);
    }
  }
  using enum weights::FixedNetwork;
  models.lpips = hub::open_weights({kVgg16Trunk, kLpipsHeads}, job.weights_dir);
  return models;
}

weights::FixedModel load_detector_weights(const Job& job) {
  using enum weights::FixedNetwork;
  const auto is_there = [&](weights::FixedNetwork network) {
    return !job.weights_dir.empty() && hub::find_in_folder(network, job.weights_dir);
  };
  const bool mobile = job.mobile_detector.value_or(is_there(kMobileDetector) && !is_there(kResNetDetector));
  return hub::open_weights({mobile ? kMobileDetector : kResNetDetector}, job.weights_dir).front();
}

jobs::Provenance settings_provenance(const Job& job, const Models& models,
                                     const std::optional<weights::FixedModel>& detector) {
  const Settings& settings = job.settings;
  jobs::Provenance record = jobs::provenance_of(models.generator);
  record.update({{"command", "project"},
                 {"lpips_weights", jobs::digest_of(models.lpips)},
                 {"method", settings.method == Method::kAdam ? "adam" : "lbfgs"},
                 {"space", settings.w_plus ? "w+" : "w"},
                 {"num_steps", settings.most_steps()}});
  if (settings.method == Method::kAdam) record["seed"] = settings.seed;
  const models::GeneratorInfo info(models.generator);
  if (settings.label && info.c_dim > 0) record["class"] = *settings.label;
  if (detector) record["detector"] = jobs::digest_of(std::span(&*detector, 1));
  if (models.given_ws.defined()) {
    record["start"] = job.start.filename().string();
    record["latent_digest"] = digest_of_tensor(models.given_ws);
  }
  if (!models.given_noise.empty())
    record["noise_digest"] = digest_of_tensor(NoiseLayout(info).joined(models.given_noise));
  return record;
}

}  // namespace gan::project
