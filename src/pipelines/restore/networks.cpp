#include "pipelines/restore/networks.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/zeros.h>

#include <future>
#include <limits>

#include "base/log.h"
#include "base/system.h"
#include "base/text.h"
#include "imaging/resize.h"
#include "models/faces/codeformer.h"
#include "models/faces/parsenet.h"
#include "models/faces/retinaface.h"
#include "pipelines/restore/weights_folder.h"
#include "runtime/cuda_graph.h"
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
Networks::Function build(const weights::FixedModel& model, const at::TensorOptions& maps,
                         const std::vector<double>& fidelities) {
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
    default:
      return [module = std::make_shared<models::CodeFormer>(model, maps), fidelities](const at::Tensor& faces) {
        const models::CodeFormer::Encoding encoding = module->encode(signed_unit(faces));
        std::vector<at::Tensor> results;
        results.reserve(fidelities.size());
        for (const double fidelity : fidelities) results.push_back(channels_last(module->generate(encoding, fidelity)));
        return (results.size() == 1 ? results.front() : at::cat(results, 1)).add(1).mul_(127.5);
      };
  }
}

/// Replays a CUDA graph for full batches, once there have been enough of them to repay the capture.
Networks::Function with_graph(const Networks::Function& network, c10::Device device, int batch) {
  const auto graph = std::make_shared<runtime::CudaGraph>(
      device, [network](const runtime::Tensors& inputs) { return runtime::Tensors{network(inputs[0])}; },
      kBatchesBeforeAGraph);
  return [network, graph, batch](const at::Tensor& pictures) {
    return pictures.size(0) == batch ? (*graph)({pictures.to(at::kFloat)})[0] : network(pictures);
  };
}

/// Tiles that go through the upscaler together take less memory than a batch of faces does. Where faces go one at a
/// time, so do tiles.
int64_t pixels_at_once(int batch) {
  constexpr int kMostFaces = 8;
  constexpr int64_t kPixelsForAFace = 160'000;
  return batch == 1 ? 0 : std::min(batch, kMostFaces) * kPixelsForAFace;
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
  // The landmarks decide every byte of a crop, and one level in a crop can change a code.
  const at::ScalarType usual = detects ? at::kFloat : networks.target.dtype;
  const c10::Device device = networks.target.device;
  const bool replays = !detects && !job.runtime.reference_ops && !device.is_cpu();
  const auto in = [=, fidelities = job.settings.fidelities_of_task(), batch = networks.batch](at::ScalarType type) {
    const Networks::Function network = build(model, at::TensorOptions(device).dtype(type), fidelities);
    return replays && type == usual ? with_graph(network, device, batch) : network;
  };
  (detects                         ? networks.detect
   : kind == FixedNetwork::kParser ? networks.parse
                                   : networks.restore) =
      runtime::with_float32_fallback(in, usual, job.runtime, model.origin);
}

}  // namespace

std::shared_ptr<const Networks> load_networks(const Job& job) {
  // The files are read on other threads while the device starts.
  std::vector<std::future<weights::FixedModel>> models;
  const JobWeights files = find_weights(job);
  std::future<weights::FixedModel> upscaler;
  if (files.upscaler) upscaler = std::async(&upscale::Weights::open, *files.upscaler);
  for (const WeightsFile& file : files.faces) {
    log::debug(concat("Loading ", file.path.string(), "."));
    models.push_back(std::async([file] { return convert::open_fixed_model(file.path, file.network); }));
  }
  auto networks = std::make_shared<Networks>(Networks{runtime::choose_target(job.runtime)});
  networks->batch = batch_for(job.runtime, networks->target);
  // What fails here fails again in the networks, where it is reported.
  const std::future<void> libraries = std::async(load_libraries, networks->target.device);
  for (std::future<weights::FixedModel>& model : models) add(*networks, model.get(), job);
  if (upscaler.valid()) {
    networks->upscaler = upscale::load_upscaler(upscaler.get(), networks->target, job.runtime);
    // Only the network that folds is light enough for tiles to be worth gathering.
    if (networks->upscaler.fold > 1) networks->upscaler.pixels_at_once = pixels_at_once(networks->batch);
  }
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

std::vector<at::Tensor> Networks::upsample(const std::vector<at::Tensor>& pictures, int64_t factor,
                                           int64_t tile) const {
  std::vector<at::Tensor> results = upscale::enlarge_rgb(upscaler, pictures, tile);
  for (size_t i = 0; i < pictures.size(); ++i) {
    results[i] = imaging::resize_lanczos(results[i], {factor * pictures[i].size(1), factor * pictures[i].size(0)});
  }
  return results;
}

}  // namespace gan::restore
