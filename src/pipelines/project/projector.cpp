#include "pipelines/project/projector.h"

#include <ATen/ops/stack.h>

#include <cmath>

#include "models/make_generator.h"
#include "models/w_moments.h"
#include "ops/reference.h"

namespace gan::project {
namespace {

at::Tensor as_image(const at::Tensor& bytes) {
  return bytes.permute({0, 3, 1, 2})
      .to(at::kFloat, false, false, at::MemoryFormat::Contiguous)
      .sub_(127.5)
      .div_(127.5)
      .clamp_(-1, 1);
}

Start start_of(const Models& models, const models::Generator& generator, const Settings& settings, at::Device device) {
  constexpr int64_t kSamples = 10000;
  constexpr uint32_t kSeed = 123;
  const models::GeneratorInfo& info = generator.info();
  const models::Moments moments = models::w_moments(generator, device, settings.label, kSamples, kSeed);
  return {models.given_ws.defined() ? models.given_ws : moments.mean().to(at::kFloat).expand({info.num_ws, -1}),
          models.given_noise.empty() ? at::Tensor() : NoiseLayout(info).joined(models.given_noise),
          moments.covariance(0).to(at::kFloat)};
}

}  // namespace

at::Tensor bytes_of(const at::Tensor& image) {
  return image.mul(127.5).add_(128).nan_to_num_().clamp_(0, 255).to(at::kByte).permute({1, 2, 0}).contiguous().cpu();
}

runtime::Plan plan_for(const Models& models, const Job& job, const runtime::Target& target, int64_t targets) {
  // Every layer keeps a map for the backward pass, and so does VGG16.
  constexpr int64_t kMapsKept = 4, kLpipsBytes = 256 << 20;
  const weights::PictureShape picture = models::GeneratorInfo(models.generator).picture;
  runtime::Plan plan =
      runtime::make_plan(job.runtime,
                         {.pictures = targets,
                          .pixels = picture.width * picture.height,
                          .bytes = kMapsKept * models::bytes_per_picture(models.generator, target.dtype) + kLpipsBytes,
                          .largest_batch = 16},
                         target);
  plan.pad_batches &= job.runtime.deterministic;  // Each batch has a graph of its own.
  constexpr int kStepsThatRepayAGraph = 16;
  plan.graph =
      !target.device.is_cpu() && !job.runtime.reference_ops && job.settings.most_steps() >= kStepsThatRepayAGraph;
  return plan;
}

Projector::Projector(const Models& models, const Settings& settings, const runtime::Target& target,
                     const runtime::Plan& plan, bool reference_ops)
    : settings_(settings),
      device_(target.device),
      least_batch_(plan.pad_batches ? plan.batch : 1),
      graph_(plan.graph),
      reference_ops_(reference_ops),
      generator_(models::make_generator(models.generator, {target.device, target.dtype, plan.batch})),
      lpips_(models.lpips.at(0), models.lpips.at(1), at::TensorOptions(target.device).dtype(target.dtype)),
      noise_layout_(generator_->info()),
      start_(start_of(models, *generator_, settings, target.device)) {}

void Projector::search(const std::vector<at::Tensor>& targets, const AfterStep& after_step) {
  const ops::ReferenceScope decompositions(reference_ops_);
  std::vector<at::Tensor> batch = targets;
  batch.resize(std::max(least_batch_, std::ssize(targets)), targets.back());
  targets_ = at::stack(batch).to(device_);
  objective_.emplace(*generator_, lpips_, settings_.method, as_image(targets_), graph_);
  tracks_.assign(targets.size(), {});
  const std::unique_ptr<Search> search = make_search(settings_, start_, noise_layout_, std::ssize(batch), device_);

  std::vector<bool> active(targets.size(), true);
  for (int step = 0; step < settings_.most_steps() && std::ranges::count(active, true) > 0; ++step) {
    const Point point = search->propose(step);
    if (step == 0) best_ = {point.ws.clone(), point.noise.defined() ? point.noise.clone() : at::Tensor()};
    Step done{step + 1, {}, {}};
    {  // The evaluation lies in the graph's memory, which `best` may want to release.
      const Evaluation evaluation = (*objective_)(point);
      for (int64_t i = 0; i < std::ssize(active); ++i) {
        done.lpips.push_back(evaluation.figures[i].lpips);
        done.images.push_back(active[i] ? evaluation.image[i] : at::Tensor());
        active[i] = active[i] && keep_if_best(i, point, evaluation.figures[i]);
      }
      search->learn(evaluation);
    }
    if (!after_step(std::move(done))) return;
  }
}

bool Projector::keep_if_best(int64_t picture, const Point& point, const Evaluation::Figures& figures) {
  // Rounding to bytes alone gives a twelfth of a level squared.
  constexpr double kMatch = 1.25 / 12 / (127.5 * 127.5), kGain = 1e-3;
  constexpr int kPatience = 40;
  Track& track = tracks_[picture];
  ++track.steps;
  if (figures.loss < track.loss) {
    track.loss = figures.loss;
    best_.ws[picture].copy_(point.ws[picture]);
    if (settings_.method == Method::kAdam && point.noise.defined()) best_.noise[picture].copy_(point.noise[picture]);
    if (figures.squared_error <= kMatch) return false;
  }
  if (track.loss < (1 - kGain) * track.loss_at_gain) {
    track.loss_at_gain = track.loss;
    track.steps_at_gain = track.steps;
  }
  const bool stalled = settings_.method == Method::kLbfgs && track.steps - track.steps_at_gain >= kPatience;
  return std::isfinite(track.loss) && !stalled;
}

std::vector<Projection> Projector::best() {
  objective_->release_graph();
  const ops::ReferenceScope decompositions(reference_ops_);
  const models::NoiseMaps noise = best_.noise.defined() ? noise_layout_.maps_of(best_.noise) : models::NoiseMaps();
  const auto [bytes, spoiled] = generator_->pixels(best_.ws, {}, {.maps = noise});
  const at::Tensor lpips = objective_->lpips_of(as_image(bytes)).cpu();
  std::vector<Projection> projections;
  for (int64_t i = 0; i < std::ssize(tracks_); ++i) {
    const auto on_host = [](const at::Tensor& tensor) {
      return tensor.to(at::kCPU, tensor.scalar_type(), false, /*copy=*/true).contiguous();
    };
    const auto squared_error = bytes[i].to(at::kFloat).sub(targets_[i]).square().mean().item<double>();
    const bool sound = std::isfinite(tracks_[i].loss) && !spoiled[i].item<bool>();
    Projection& projection = projections.emplace_back(Projection{on_host(best_.ws[i]),
                                                                 {},
                                                                 sound ? on_host(bytes[i]) : at::Tensor(),
                                                                 lpips[i].item<double>(),
                                                                 10 * std::log10(255 * 255 / squared_error),
                                                                 tracks_[i].steps});
    for (const auto& [layer, maps] : noise) projection.noise[layer] = on_host(maps.narrow(0, i, 1));
  }
  return projections;
}

}  // namespace gan::project
