#include "pipelines/faces/networks.h"

#include "base/error.h"
#include "base/log.h"
#include "base/system.h"
#include "base/text.h"
#include "models/faces/codeformer.h"
#include "models/faces/parsenet.h"
#include "models/faces/retinaface.h"
#include "models/faces/rrdbnet.h"
#include "ops/reference.h"
#include "pipelines/faces/weights_folder.h"
#include "runtime/gpu.h"
#include "weights_convert/convert.h"

namespace gan::pipelines::faces {
namespace {

using weights::FaceNetwork;

int batch_for(const runtime::Options& options, const runtime::Target& target) {
  constexpr int64_t kBytesForAFace = int64_t{2} << 30;
  constexpr int64_t kLargest = 8;
  // Batches are not filled up, so only one face at a time always meets the same kernels.
  if (options.deterministic) return 1;
  if (options.batch || target.device.is_cpu()) return options.batch.value_or(1);
  return static_cast<int>(
      std::clamp<int64_t>(runtime::gpu::available_bytes(target.device) / kBytesForAFace, 1, kLargest));
}

double fidelity_of(const Settings& settings) {
  return settings.task == Task::kRestore ? settings.fidelity : settings.task == Task::kInpaint ? 1 : 0;
}

at::Tensor channels_first(const at::Tensor& pictures) { return pictures.permute({0, 3, 1, 2}).to(at::kFloat); }
at::Tensor channels_last(const at::Tensor& maps) { return maps.permute({0, 2, 3, 1}).to(at::kFloat); }
at::Tensor signed_unit(const at::Tensor& pictures) { return channels_first(pictures).div(127.5).sub_(1); }

void add(Networks& networks, const weights::FaceModel& model, const Job& job) {
  const at::TensorOptions maps = at::TensorOptions(networks.target.device).dtype(networks.target.dtype);
  const models::Site root{weights::Weights(model), maps};
  const auto bound = [reference = job.runtime.reference_ops](const auto& module, auto call) {
    return [=](const at::Tensor& pictures) {
      const ops::ReferenceScope scope(reference);
      return call(*module, pictures);
    };
  };
  switch (model.architecture) {
    case FaceNetwork::kRestoration:
    case FaceNetwork::kColorization:
    case FaceNetwork::kInpainting:
      networks.restore = bound(std::make_shared<models::CodeFormer>(model, maps),
                               [fidelity = fidelity_of(job.settings)](const auto& module, const at::Tensor& faces) {
                                 return channels_last(module.forward(signed_unit(faces), fidelity)).add(1).mul_(127.5);
                               });
      break;
    case FaceNetwork::kResNetDetector:
    case FaceNetwork::kMobileDetector:
      networks.detect =
          bound(std::make_shared<models::RetinaFace>(root),
                [](const auto& module, const at::Tensor& photos) { return module.forward(channels_first(photos)); });
      break;
    case FaceNetwork::kParser:
      networks.parse =
          bound(std::make_shared<models::ParseNet>(root), [maps](const auto& module, const at::Tensor& faces) {
            const auto [best, classes] = channels_last(module.forward(signed_unit(faces).to(maps))).max(3);
            return best.mul(0).add_(classes);
          });
      break;
    case FaceNetwork::kUpsampler:
      networks.upsample =
          bound(std::make_shared<models::RrdbNet>(root), [maps](const auto& module, const at::Tensor& tiles) {
            return channels_last(module.forward(channels_first(tiles).div(255).to(maps))).mul(255);
          });
  }
}

}  // namespace

std::shared_ptr<const Networks> load_networks(const Job& job) {
  const std::vector<WeightsFile> files = find_weights(job);
  runtime::Options options = job.runtime;
  // float16 can change codes, and how often it does on a GPU has not been measured.
  if (options.precision == runtime::Precision::kAuto) options.precision = runtime::Precision::kFp32;
  auto networks = std::make_shared<Networks>(Networks{runtime::choose_target(options)});
  for (const auto& [network, path] : files) {
    log::debug(concat("Loading ", path.string(), "."));
    add(*networks, convert::open_face_model(path, network), job);
  }
  if (networks->target.device.is_cpu()) keep_freed_memory();
  networks->batch = batch_for(options, networks->target);
  return networks;
}

void require_finite(const at::Tensor& values, const char* network) {
  if (values.isfinite().all().item<bool>()) return;
  throw UserError(concat("the ", network,
                         " gave values that are not finite. Use --precision fp32, and if that is what ",
                         "ran, another copy of the weights."));
}

}  // namespace gan::pipelines::faces
