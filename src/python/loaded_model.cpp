#include "python/loaded_model.h"

#include <ATen/Context.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/tensor.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <mutex>

#include "hub/network.h"
#include "models/make_generator.h"
#include "weights/checks.h"

namespace gan::python {
namespace {

constexpr int64_t kLargestSeed = std::numeric_limits<uint32_t>::max();

/// Turns autocast and TF32 off, as in the program, and restores the caller's settings when it is destroyed.
/// Those belong to the whole process, so only one such object exists at a time, which also guards every model.
class ProgramSettings {
 public:
  explicit ProgramSettings(c10::Device device) : device_(device) {
    context_.setFloat32Precision(at::Float32Backend::CUDA, at::Float32Op::CONV, at::Float32Precision::IEEE);
    context_.setAllowFP16ReductionCuBLAS(false);
  }
  ~ProgramSettings() {
    context_.setFloat32Precision(at::Float32Backend::CUDA, at::Float32Op::CONV, convolutions_);
    context_.setAllowFP16ReductionCuBLAS(
        half_sums_ == at::CuBLASReductionOption::AllowReducedPrecisionWithSplitK,
        half_sums_ != at::CuBLASReductionOption::DisallowReducedPrecisionDisallowSplitK);
    context_.setBenchmarkCuDNN(search_);
  }
  ProgramSettings(const ProgramSettings&) = delete;
  ProgramSettings& operator=(const ProgramSettings&) = delete;

 private:
  static std::mutex& mutex() {
    static std::mutex shared;
    return shared;
  }

  std::scoped_lock<std::mutex> lock_{mutex()};
  at::Context& context_ = at::globalContext();
  at::Float32Precision convolutions_ = context_.float32Precision(at::Float32Backend::CUDA, at::Float32Op::CONV);
  at::CuBLASReductionOption half_sums_ = context_.allowFP16ReductionCuBLAS();
  bool search_ = context_.benchmarkCuDNN();
  c10::DeviceGuard device_;
  at::NoTF32Guard exact_products_;
  c10::impl::ExcludeDispatchKeyGuard no_autocast_{c10::autocast_dispatch_keyset};
};

models::NoiseMode noise_named(const std::string& name) {
  if (name == "const") return models::NoiseMode::kConst;
  if (name == "random") return models::NoiseMode::kRandom;
  TORCH_CHECK(name == "none", "noise_mode must be 'const', 'random' or 'none', but is '", name, "'");
  return models::NoiseMode::kNone;
}

runtime::Target target_for(c10::Device device, bool float32) {
  return runtime::target_on(device, float32 ? runtime::Precision::kFp32 : runtime::Precision::kAuto);
}

}  // namespace

LoadedModel::LoadedModel(const std::string& network)
    : model_(hub::open_network(network)), info_(model_), checker_(info_) {}

c10::Dict<std::string, int64_t> LoadedModel::sizes() const {
  c10::Dict<std::string, int64_t> sizes;
  sizes.insert("z_dim", info_.z_dim);
  sizes.insert("c_dim", info_.c_dim);
  sizes.insert("w_dim", info_.w_dim);
  sizes.insert("num_ws", info_.num_ws);
  sizes.insert("img_resolution", info_.picture.height);
  sizes.insert("img_channels", info_.picture.channels);
  sizes.insert("has_transform", info_.has_transform ? 1 : 0);
  return sizes;
}

std::optional<at::Tensor> LoadedModel::w_avg() const {
  if (!info_.has_mean_latent) return std::nullopt;
  const auto values =
      std::visit([](const auto& kind) { return kind.tensors.at(weights::kMeanLatent).values(); }, model_);
  return at::tensor(at::ArrayRef(values.data(), values.size()), at::kFloat);
}

const models::Generator& LoadedModel::generator_for(c10::Device device, bool float32) {
  std::shared_ptr<models::Generator>& generator = generators_[{device.index(), float32 || device.is_cpu()}];
  if (!generator) generator = models::make_generator(model_, {device, target_for(device, float32).dtype});
  return *generator;
}

at::Tensor LoadedModel::mapping(const at::Tensor& z, const std::optional<at::Tensor>& label, double psi,
                                std::optional<int64_t> cutoff) {
  const ProgramSettings settings(z.device());
  return generator_for(z.device(), /*float32=*/false).mapping(z, label.value_or(at::Tensor()), psi, cutoff);
}

at::Tensor LoadedModel::synthesis(const at::Tensor& ws, const std::optional<at::Tensor>& transform,
                                  const std::string& noise_mode, bool float32) {
  const ProgramSettings settings(ws.device());
  models::Noise noise{noise_named(noise_mode)};
  if (!info_.has_noise) noise.mode = models::NoiseMode::kConst;
  if (noise.mode == models::NoiseMode::kRandom) {
    noise.seeds = at::randint(kLargestSeed, {ws.size(0)}, ws.options().dtype(at::kLong));
  }
  return generator_for(ws.device(), float32).synthesis(ws, transform.value_or(at::Tensor()), noise);
}

generate::GeneratorSession& LoadedModel::session_for(c10::Device device, bool float32, int64_t pictures) {
  // A process that has loaded a model is taken to go on rendering, so even a few pictures get all that a long job does.
  constexpr int64_t kLongJob = int64_t{1} << 24;
  const Place place{device.index(), float32};
  if (!full_batches_.contains(place)) {
    const runtime::Target target = target_for(device, float32);
    const runtime::Workload workload{kLongJob, info_.picture.width * info_.picture.height,
                                     models::bytes_per_picture(model_, target.dtype)};
    full_batches_[place] = runtime::make_plan({}, workload, target).batch;
  }
  // Batches are powers of two, which bounds the number of sessions. Each holds its own weights and CUDA graph.
  const auto batch = static_cast<int>(std::bit_ceil(std::min<uint64_t>(pictures, full_batches_[place])));
  if (const auto found = sessions_.find({place, batch}); found != sessions_.end()) return found->second;
  return sessions_
      .try_emplace({place, batch}, model_, runtime::Options{.batch = batch, .threads = {}}, kLongJob,
                   /*with_latents=*/false, target_for(device, float32))
      .first->second;
}

at::Tensor LoadedModel::render(c10::Device device, const std::vector<int64_t>& seeds, double psi,
                               std::optional<int64_t> cutoff, std::optional<int64_t> label,
                               const std::string& noise_mode, bool float32) {
  const c10::InferenceMode ordinary_tensors(false);  // A CUDA graph's inputs outlive the caller's mode.
  const ProgramSettings settings(device);
  if (cutoff && *cutoff < 0) cutoff = std::max<int64_t>(*cutoff + info_.num_ws, 0);
  generate::Request request;
  request.settings = {.truncation = psi, .truncation_cutoff = cutoff};
  if (label) request.settings.label = *label;
  if (const models::NoiseMode mode = noise_named(noise_mode); info_.has_noise) request.settings.noise_mode = mode;
  TORCH_CHECK(label || info_.c_dim == 0, "this model has ", info_.c_dim, " classes, so render needs a class_idx");
  checker_.check(request);
  std::vector<generate::Sample> samples;
  samples.reserve(seeds.size());
  for (const int64_t seed : seeds) {
    TORCH_CHECK(seed >= 0 && seed <= kLargestSeed, "a seed must be from 0 to ", kLargestSeed, ", but one is ", seed);
    samples.push_back({.seed = static_cast<uint32_t>(seed), .settings = request.settings});
  }

  const auto [width, height, channels] = info_.picture;
  at::Tensor pictures =
      at::empty({std::ssize(samples), height, width, channels}, at::TensorOptions(device).dtype(at::kByte));
  if (samples.empty()) return pictures;
  generate::GeneratorSession& session = session_for(device, float32, std::ssize(samples));
  at::globalContext().setBenchmarkCuDNN(session.plan().search && session.target().dtype == at::kHalf);
  for (int64_t done = 0; done < std::ssize(samples);) {
    const at::Tensor batch = session.draw_on_device(std::span(samples).subspan(done));
    pictures.narrow(0, done, batch.size(0)).copy_(batch);
    done += batch.size(0);
  }
  return pictures;
}

}  // namespace gan::python
