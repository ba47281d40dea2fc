#include "pipelines/restore/networks.h"

#include <cmath>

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
#include "runtime/gpu.h"
#include "runtime/replayed.h"
#include "weights_convert/convert.h"

namespace gan::pipelines::restore {
namespace {

using weights::FaceNetwork;

int batch_for(const runtime::Options& options, const runtime::Target& target) {
  constexpr int64_t kBytesForAFace = int64_t{2} << 30;
  constexpr int64_t kLargest = 8;
  // Batches are not filled up, so only one face at a time always meets the same kernels.
  if (options.deterministic && options.batch > 1 && !target.device.is_cpu()) {
    log::info("--batch has no effect with --deterministic, which takes one face at a time.");
  }
  if (options.deterministic) return 1;
  if (options.batch || target.device.is_cpu()) return options.batch.value_or(1);
  return static_cast<int>(
      std::clamp<int64_t>(runtime::gpu::available_bytes(target.device) / kBytesForAFace, 1, kLargest));
}

at::Tensor channels_first(const at::Tensor& pictures) { return pictures.permute({0, 3, 1, 2}).to(at::kFloat); }
at::Tensor channels_last(const at::Tensor& maps) { return maps.permute({0, 2, 3, 1}).to(at::kFloat); }
at::Tensor signed_unit(const at::Tensor& pictures) { return channels_first(pictures).div(127.5).sub_(1); }

/// The network in that type, as `Networks` has it.
Networks::Function build(const weights::FaceModel& model, const at::TensorOptions& maps, double fidelity) {
  const models::Site root{weights::Weights(model), maps};
  switch (model.architecture) {
    case FaceNetwork::kResNetDetector:
    case FaceNetwork::kMobileDetector:
      return [module = std::make_shared<models::RetinaFace>(root)](const at::Tensor& photos) {
        return module->forward(channels_first(photos));
      };
    case FaceNetwork::kParser:
      return [module = std::make_shared<models::ParseNet>(root), maps](const at::Tensor& faces) {
        const auto [best, classes] = module->forward(signed_unit(faces).to(maps)).permute({0, 2, 3, 1}).max(3);
        return best.to(at::kFloat).mul_(0).add_(classes);
      };
    case FaceNetwork::kUpsampler:
      return [module = std::make_shared<models::RrdbNet>(root), maps](const at::Tensor& tiles) {
        return channels_last(module->forward(channels_first(tiles).div(255).to(maps))).mul(255);
      };
    default:
      return [module = std::make_shared<models::CodeFormer>(model, maps), fidelity](const at::Tensor& faces) {
        return channels_last(module->forward(signed_unit(faces), fidelity)).add(1).mul_(127.5);
      };
  }
}

bool is_finite(const at::Tensor& values) { return std::isfinite(values.sum().item<double>()); }

/// Each sample that `fast` does not give finite values for goes through what `build_precise` makes, when first needed.
Networks::Function with_fallback(Networks::Function fast, std::function<Networks::Function()> build_precise) {
  return [fast = std::move(fast), build_precise = std::move(build_precise),
          precise = std::make_shared<Networks::Function>()](const at::Tensor& pictures) {
    at::Tensor result = fast(pictures);
    if (is_finite(result)) return result;
    if (!*precise) *precise = build_precise();
    for (int64_t i = 0; i < result.size(0); ++i) {
      if (!is_finite(result[i])) result[i].copy_((*precise)(pictures.narrow(0, i, 1))[0]);
    }
    return result;
  };
}

void add(Networks& networks, const weights::FaceModel& model, const Job& job) {
  const FaceNetwork kind = model.architecture;
  const bool detects = kind == FaceNetwork::kResNetDetector || kind == FaceNetwork::kMobileDetector;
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
  if (!detects && kind != FaceNetwork::kUpsampler && !reference) {
    function = runtime::replayed(std::move(function), networks.batch, kBatchesBeforeAGraph);
  }
  if (type == at::kHalf && job.runtime.precision == runtime::Precision::kAuto) {
    function = with_fallback(std::move(function), [in, origin = model.origin] {
      log::warning(concat(origin, ": float16 overflowed. Such pictures go through this network again in float32."));
      return in(at::kFloat);
    });
  }
  (detects                           ? networks.detect
   : kind == FaceNetwork::kParser    ? networks.parse
   : kind == FaceNetwork::kUpsampler ? networks.upsample
                                     : networks.restore) = std::move(function);
}

}  // namespace

std::shared_ptr<const Networks> load_networks(const Job& job) {
  const std::vector<WeightsFile> files = find_weights(job);
  auto networks = std::make_shared<Networks>(Networks{runtime::choose_target(job.runtime)});
  networks->batch = batch_for(job.runtime, networks->target);
  for (const auto& [network, path] : files) {
    log::debug(concat("Loading ", path.string(), "."));
    add(*networks, convert::open_face_model(path, network), job);
  }
  if (networks->target.device.is_cpu()) keep_freed_memory();
  return networks;
}

void require_finite(const at::Tensor& values, const char* network) {
  if (is_finite(values)) return;
  throw UserError(concat("the ", network,
                         " gave values that are not finite. Use --precision fp32, and if that is what ",
                         "ran, another copy of the weights."));
}

}  // namespace gan::pipelines::restore
