#include "pipelines/metrics/measurer.h"

#include "base/system.h"
#include "hub/fixed_weights.h"
#include "jobs/measuring.h"
#include "runtime/gpu.h"

namespace gan::metrics {
namespace {

double seconds_of(const std::function<void()>& work) { return jobs::milliseconds_of(work) / 1000; }

Needs needs_of(const std::vector<Metric>& metrics) {
  Needs needs;
  for (const Metric& metric : metrics) needs.add(metric.kind);
  return needs;
}

void require_pictures(const PictureSet& set, int64_t count, const Metric& metric) {
  if (count >= metric.least_samples()) return;
  throw UserError(
      concat(set.path().string(), ": it has ", counted(count, "picture"), ", and ", metric.name, " needs at least ",
             metric.least_samples(),
             set.size() == 0 ? ". Statistics serve only FID: name the pictures themselves." : ". Name a larger set."));
}

}  // namespace

Measurer::Measurer(const Job& job, PictureSet* data, const jobs::Observer& observer)
    : job_(job),
      data_(data),
      observer_(observer),
      statistics_(data != nullptr ? read_statistics(*data, job.resize) : std::nullopt),
      networks_{nullptr, nullptr, job.resize, runtime::choose_target(job.runtime), job.runtime} {
  for (const Metric& metric : job.metrics) {
    if (data != nullptr && metric.most_real > 0 && !takes_statistics(metric))
      require_pictures(*data, real_count(metric), metric);
  }
  using enum weights::FixedNetwork;
  const Needs needs = needs_of(job.metrics);
  std::vector<weights::FixedNetwork> wanted;
  if (needs.runs_inception() || !job.save_stats.empty()) wanted.push_back(kInception);
  if (needs.vgg) wanted.push_back(kVgg16);
  if (std::ranges::count(job.metrics, Kind::kPathLength, &Metric::kind) > 0)
    wanted.insert(wanted.end(), {kVgg16Trunk, kLpipsHeads});

  const std::vector<weights::FixedModel> loaded = hub::open_weights(wanted, job.weights_dir);
  const at::TensorOptions floats(networks_.target.device);
  for (const weights::FixedModel& model : loaded) {
    const models::Site root{weights::Weights(model), floats};
    if (model.architecture == kInception) {
      networks_.inception = std::make_shared<models::Inception>(root);
      digests_.inception = jobs::digest_of(std::span(&model, 1));
    } else if (model.architecture == kVgg16) {
      networks_.vgg = std::make_shared<models::Vgg16>(root);
      digests_.vgg = jobs::digest_of(std::span(&model, 1));
    } else if (model.architecture == kVgg16Trunk) {
      lpips_ = std::make_shared<models::Lpips>(model, loaded.back(), floats);
      lpips_digest_ = jobs::digest_of(std::span(loaded).last(2));
    }
  }
  if (networks_.target.device.is_cpu()) keep_freed_memory();
}

int64_t Measurer::real_count(const Metric& metric) const {
  return std::min(metric.most_real, data_->size() * (metric.can_mirror() && job_.mirror.value_or(false) ? 2 : 1));
}

void Measurer::measure_data() {
  std::map<int64_t, Needs> passes;
  if (!job_.save_stats.empty()) passes[data_->size()].moments = true;
  for (const Metric& metric : job_.metrics) {
    if (metric.most_real > 0 && !takes_statistics(metric)) passes[real_count(metric)].add(metric.kind);
  }
  for (const auto& [count, needs] : passes) {
    if (!real_.contains(count)) real_[count] = features_of(*data_, count, needs, networks_, digests_, observer_);
  }
}

const models::Moments& Measurer::moments_of_data() {
  require_pictures(*data_, data_->size(), kMetrics.front());
  measure_data();
  return real_.at(data_->size()).moments;
}

/// NVIDIA divides both covariances by the count. Other programs' statistics are divided by one less and do not say what
/// the count was, so beside those the other covariance is too, as in pytorch-fid.
double Measurer::fid(const Metric& metric, const Features& generated, const std::optional<Statistics>& in_their_place) {
  const bool unbiased = (statistics_ && !statistics_->count) || (in_their_place && !in_their_place->count);
  const auto gaussian_of = [&](const std::optional<Statistics>& statistics,
                               const models::Moments& moments) -> Gaussian {
    if (!statistics) return {moments.mean(), moments.covariance(unbiased ? 1 : 0)};
    const auto& [mean, covariance] = statistics->gaussian;
    return {mean, unbiased ? covariance : covariance.mul(1 - 1 / static_cast<double>(*statistics->count))};
  };
  const int64_t count = real_count(metric);
  if (!frechet_.contains(count))
    frechet_.emplace(count, gaussian_of(statistics_, statistics_ ? models::Moments() : real_.at(count).moments));
  return frechet_.at(count).to(gaussian_of(in_their_place, generated.moments));
}

Result Measurer::compare(const Metric& metric, const Features& generated,
                         const std::optional<Statistics>& in_their_place) {
  const at::Device device = networks_.target.device;
  Result result{.values = {},
                .real = metric.most_real == 0      ? 0
                        : takes_statistics(metric) ? statistics_->count
                                                   : real_count(metric)};
  result.seconds = seconds_of([&] {
    if (metric.kind == Kind::kFid) {
      result.values = {fid(metric, generated, in_their_place)};
    } else if (metric.kind == Kind::kKid) {
      result.values = {kernel_distance(real_.at(*result.real).inception, generated.inception, {job_.seed}, device)};
    } else if (metric.kind == Kind::kPrecisionRecall) {
      const auto share = [&](const at::Tensor& set, const at::Tensor& probes) {
        return static_cast<double>(count_on_manifold(set, probes, device)) / static_cast<double>(probes.size(0));
      };
      const at::Tensor& real = real_.at(*result.real).vgg;
      result.values = {share(real, generated.vgg), share(generated.vgg, real)};
    } else {
      const auto [mean, deviation] = inception_score(networks_.inception->logits(generated.inception));
      result.values = {mean, deviation};
    }
  });
  return result;
}

std::vector<Result> Measurer::measure(const weights::GeneratorModel& model, const Samples& samples,
                                      const std::vector<Metric>& metrics) {
  const runtime::Target& target = networks_.target;
  Features features;
  const double drawing = seconds_of([&] {
    if (!needs_of(metrics).any()) return;
    generate::GeneratorSession session(model, job_.runtime, samples.size(), /*with_latents=*/false, target);
    features = features_of(samples, session, needs_of(metrics), networks_, observer_);
  });
  if (!target.device.is_cpu()) {  // The session's streams and their memory are of no use to the next.
    runtime::gpu::release_workspaces();
    runtime::gpu::release_cache();
  }

  std::vector<Kind> movements;
  for (const Metric& metric : metrics) {
    if (metric.is_equivariance()) movements.push_back(metric.kind);
  }
  const auto in_float32 = [&] { return FloatSampler(model, samples, target, job_.runtime, observer_); };
  std::vector<double> decibels;
  const double moving = seconds_of([&] {
    if (!movements.empty()) decibels = in_float32().equivariance(movements);
  });

  std::vector<Result> results;
  for (auto next = decibels.begin(); const Metric& metric : metrics) {
    Result& result = results.emplace_back(Result{.values = {}, .real = 0});
    if (metric.is_equivariance()) {
      result.values = {*next++};
      result.seconds = moving;
    } else if (metric.kind == Kind::kPathLength) {
      result.seconds = seconds_of([&] { result.values = {in_float32().path_length(*lpips_)}; });
    } else {
      result = compare(metric, features, std::nullopt);
      result.seconds += drawing;
    }
    result.generated = samples.size();
  }
  return results;
}

std::vector<Result> Measurer::measure(PictureSet& images, const std::vector<Metric>& metrics) {
  const int64_t count = std::min(images.size(), job_.samples);
  const std::optional<Statistics> statistics = count == 0 ? read_statistics(images, job_.resize) : std::nullopt;
  for (const Metric& metric : metrics) {
    if (!statistics || metric.kind != Kind::kFid) require_pictures(images, count, metric);
  }
  measure_data();
  Features features;
  const double reading = seconds_of([&] {
    if (!statistics) features = features_of(images, count, needs_of(metrics), networks_, digests_, observer_);
  });
  std::vector<Result> results;
  for (const Metric& metric : metrics) {
    Result& result = results.emplace_back(compare(metric, features, statistics));
    result.generated = statistics ? statistics->count.value_or(job_.samples) : count;
    result.is_counted = !statistics || statistics->count;
    result.seconds += reading;
  }
  return results;
}

jobs::Provenance Measurer::provenance_of(const Metric& metric) {
  jobs::Provenance record = {{"metric", metric.name}, {"samples", job_.samples}, {"seed", job_.seed}};
  if (metric.kind == Kind::kPathLength) record["weights"] = lpips_digest_;
  if (!metric.needs_network()) {
    record["weights"] = metric.kind == Kind::kPrecisionRecall ? digests_.vgg : digests_.inception;
    record["resize"] = name_of(job_.resize);
    record["precision"] = networks_.target.precision();
  }
  if (metric.most_real > 0)
    record["data_digest"] = concat(data_->digest(networks_.target.threads), " ", real_count(metric));
  return record;
}

}  // namespace gan::metrics
