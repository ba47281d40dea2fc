#include "pipelines/restore/networks.h"

#include <ATen/ops/conv2d.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <future>
#include <limits>

#include "base/error.h"
#include "base/log.h"
#include "base/system.h"
#include "base/text.h"
#include "models/faces/codeformer.h"
#include "models/faces/parsenet.h"
#include "models/faces/retinaface.h"
#include "models/faces/rrdbnet.h"
#include "ops/reference.h"
#include "pipelines/restore/weights_folder.h"
#include "runtime/cuda_graph.h"
#include "runtime/float32_fallback.h"
#include "runtime/plan.h"
#include "weights_convert/convert.h"

namespace gan::restore {
namespace {

using weights::FixedNetwork;

int batch_for(const runtime::Options& options, const runtime::Target& target) {
  // How many faces there are is not known yet. Beyond 8 a batch gains nothing, and more photos wait for it.
  const runtime::Workload faces{.pictures = std::numeric_limits<int>::max(),
                                .pixels = kFaceSize.area(),
                                .bytes = int64_t{680} << 20,
                                .largest_batch = 8,
                                .can_pad_batches = false};
  return runtime::make_plan(options, faces, target).batch;
}

at::Tensor channels_first(const at::Tensor& pictures) { return pictures.permute({0, 3, 1, 2}).to(at::kFloat); }
at::Tensor channels_last(const at::Tensor& maps) { return maps.permute({0, 2, 3, 1}).to(at::kFloat); }
at::Tensor signed_unit(const at::Tensor& pictures) { return channels_first(pictures).div(127.5).sub_(1); }

/// Builds a network for that type of map, as a function for `Networks`.
Networks::Function build(const weights::FixedModel& model, const at::TensorOptions& maps, double fidelity) {
  const models::Site root{weights::Weights(model), maps};
  switch (model.architecture) {
    case FixedNetwork::kResNetDetector:
    case FixedNetwork::kMobileDetector:
      return [module = std::make_shared<models::RetinaFace>(root)](const at::Tensor& photos) {
        return module->forward(channels_first(photos));
      };
    case FixedNetwork::kParser:
      return [module = std::make_shared<models::ParseNet>(root), maps](const at::Tensor& faces) {
        const auto [best, classes] = module->forward(signed_unit(faces).to(maps)).permute({0, 2, 3, 1}).max(3);
        return best.to(at::kFloat).mul_(0).add_(classes);
      };
    case FixedNetwork::kUpsampler:
      return [module = std::make_shared<models::RrdbNet>(root), maps](const at::Tensor& tiles) {
        const at::Tensor planes = channels_first(tiles);
        const auto mask = planes.size(1) > 3 ? std::optional(planes.slice(1, 3).to(maps)) : std::nullopt;
        return channels_last(module->forward(planes.slice(1, 0, 3).div(255).to(maps), mask)).mul(255);
      };
    default:
      return [module = std::make_shared<models::CodeFormer>(model, maps), fidelity](const at::Tensor& faces) {
        return channels_last(module->forward(signed_unit(faces), fidelity)).add(1).mul_(127.5);
      };
  }
}

bool is_finite(const at::Tensor& values) { return std::isfinite(values.sum().item<double>()); }

/// Replays a CUDA graph for full batches, once there have been enough of them to repay the capture.
Networks::Function with_graph(const Networks::Function& network, c10::Device device, int batch) {
  const auto graph = std::make_shared<runtime::CudaGraph>(
      device, [network](const runtime::Tensors& inputs) { return runtime::Tensors{network(inputs[0])}; },
      kBatchesBeforeAGraph);
  return [network, graph, batch](const at::Tensor& pictures) {
    return pictures.size(0) == batch ? (*graph)({pictures.to(at::kFloat)})[0] : network(pictures);
  };
}

using Fallback = runtime::Float32Fallback<Networks::Function>;

/// Each picture that `fast` gives no finite values for goes through the float32 network.
Networks::Function with_fallback(Networks::Function fast, std::shared_ptr<Fallback> fallback) {
  if (!fallback->applies()) return fast;
  return [fast = std::move(fast), fallback = std::move(fallback)](const at::Tensor& pictures) {
    if (fallback->for_good()) return fallback->network()(pictures);
    at::Tensor result = fast(pictures);
    const bool all_finite = is_finite(result);
    for (int64_t i = 0; i < result.size(0); ++i) {
      const bool spoiled = !all_finite && !is_finite(result[i]);
      if (spoiled) result[i].copy_(fallback->network()(pictures.narrow(0, i, 1))[0]);
      if (!spoiled || is_finite(result[i])) fallback->count(spoiled);
    }
    return result;
  };
}

/// cuDNN and cuBLAS take a quarter of a second to load at their first calls. This makes those calls.
void load_libraries(c10::Device device) {
  if (device.is_cpu()) return;
  const at::Tensor x = at::zeros({8, 8, 3, 3}, at::TensorOptions(device));
  at::conv2d(x, x);
  at::linear(x.flatten(1), x.flatten(1), x.flatten().slice(0, 0, 8));
}

void add(Networks& networks, const weights::FixedModel& model, const Job& job) {
  const FixedNetwork kind = model.architecture;
  const bool detects = kind == FixedNetwork::kResNetDetector || kind == FixedNetwork::kMobileDetector;
  const bool reference = job.runtime.reference_ops;
  const auto in = [model, device = networks.target.device, fidelity = job.settings.fidelity_of_task(),
                   reference](at::ScalarType type) -> Networks::Function {
    return [network = build(model, at::TensorOptions(device).dtype(type), fidelity),
            reference](const at::Tensor& pictures) {
      const ops::ReferenceScope scope(reference);
      return network(pictures);
    };
  };
  // The landmarks decide every byte of a crop, and one level in a crop can change a code.
  const at::ScalarType type = detects ? at::kFloat : networks.target.dtype;
  Networks::Function function = in(type);
  if (!detects && kind != FixedNetwork::kUpsampler && !reference && !networks.target.device.is_cpu()) {
    function = with_graph(function, networks.target.device, networks.batch);
  }
  const auto in_float32 = [in] { return std::make_unique<Networks::Function>(in(at::kFloat)); };
  function = with_fallback(std::move(function),
                           std::make_shared<Fallback>(type, job.runtime.deterministic, model.origin, in_float32));
  (detects                            ? networks.detect
   : kind == FixedNetwork::kParser    ? networks.parse
   : kind == FixedNetwork::kUpsampler ? networks.upsample
                                      : networks.restore) = std::move(function);
}

}  // namespace

std::shared_ptr<const Networks> load_networks(const Job& job) {
  // The files are read on other threads while the device starts.
  std::vector<std::future<weights::FixedModel>> models;
  for (const WeightsFile& file : find_weights(job)) {
    log::debug(concat("Loading ", file.path.string(), "."));
    models.push_back(std::async([file] { return convert::open_fixed_model(file.path, file.network); }));
  }
  auto networks = std::make_shared<Networks>(Networks{runtime::choose_target(job.runtime)});
  networks->batch = batch_for(job.runtime, networks->target);
  // What fails here fails again in the networks, where it is reported.
  const std::future<void> libraries = std::async(load_libraries, networks->target.device);
  for (std::future<weights::FixedModel>& model : models) add(*networks, model.get(), job);
  libraries.wait();
  if (networks->target.device.is_cpu()) keep_freed_memory();
  return networks;
}

Networks load_detector(const weights::FixedModel& model, const runtime::Target& target,
                       const runtime::Options& options) {
  Job job;
  job.runtime = options;
  Networks networks{target};
  add(networks, model, job);
  return networks;
}

void require_finite(const at::Tensor& values, const char* network) {
  if (is_finite(values)) return;
  throw UserError(
      concat("the ", network, " gave values that are not finite, even in fp32. Use another copy of the weights."));
}

}  // namespace gan::restore
