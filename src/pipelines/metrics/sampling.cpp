#include "pipelines/metrics/sampling.h"

#include <ATen/Context.h>
#include <ATen/ops/empty.h>

#include <cmath>

#include "base/interrupt.h"
#include "models/make_generator.h"
#include "ops/reference.h"
#include "pipelines/generate/network_inputs.h"
#include "pipelines/metrics/distances.h"
#include "pipelines/metrics/equivariance.h"
#include "runtime/memory.h"

namespace gan::metrics {
namespace {

double require_finite(double result, const models::GeneratorInfo& model) {
  if (std::isfinite(result)) return result;
  throw UserError(model.origin +
                  ": the result is not finite. Its weights are damaged, or its pictures too small for this metric.");
}

}  // namespace

Features features_of(const Samples& samples, generate::GeneratorSession& session, Needs needs,
                     const FeatureNetworks& networks, const jobs::Observer& observer) {
  FeatureCollector collector(networks, needs, samples.size());
  for (int64_t done = 0; done < samples.size();) {
    check_not_interrupted();
    observer.advanced(done, samples.size(), "samples");
    const at::Tensor pictures = session.draw_on_device(samples.from(done, session.plan().batch));
    collector.add(pictures);
    done += pictures.size(0);
  }
  return collector.finish();
}

FloatSampler::FloatSampler(const weights::GeneratorModel& model, const Samples& samples, const runtime::Target& target,
                           const runtime::Options& options, const jobs::Observer& observer)
    : samples_(samples),
      target_(target),
      options_(options),
      observer_(observer),
      generator_(models::make_generator(model, {target.device})) {
  constexpr int64_t kLpipsBytes = 128 << 20;
  const weights::PictureShape& picture = generator_->info().picture;
  const runtime::Workload workload{samples.size(), picture.width * picture.height,
                                   models::bytes_per_picture(model, at::kFloat) + kLpipsBytes};
  batch_ = runtime::make_plan(options, workload, target).batch;
  at::globalContext().setBenchmarkCuDNN(false);  // In float32 its search takes longer than it could save.
}

void FloatSampler::for_each_batch(int64_t group, const char* remark,
                                  const std::function<void(int64_t, std::vector<generate::Sample>)>& work) {
  const ops::ReferenceScope decompositions(options_.reference_ops);
  for (int64_t done = 0; done < samples_.size();) {
    check_not_interrupted();
    observer_.advanced(done, samples_.size(), remark);
    const int64_t count = std::min<int64_t>(batch_, group - done % group);
    if (runtime::has_memory_for([&] { work(done, samples_.from(done, count)); })) {
      done += count;
    } else if (batch_ > 1 && !options_.deterministic) {
      batch_ = runtime::halved_batch(target_, batch_);
    } else {
      throw UserError(concat(generator_->info().origin, ": ", target_.device, " ran out of memory in float32, which ",
                             remark, " needs. Free some."));
    }
  }
}

runtime::Tensors FloatSampler::inputs_for(const std::vector<generate::Sample>& batch) const {
  std::vector<const generate::Sample*> pointers(batch.size());
  std::ranges::transform(batch, pointers.begin(), [](const generate::Sample& sample) { return &sample; });
  return runtime::moved_to(target_.device, generate::network_inputs(generator_->info(), pointers, std::ssize(batch),
                                                                    /*with_latents=*/false));
}

at::Tensor FloatSampler::ws_of(const runtime::Tensors& inputs) const {
  return generator_->mapping(inputs[generate::kZ], inputs[generate::kLabel]);
}

double FloatSampler::path_length(const models::Lpips& lpips, double step) {
  // The two pictures differ by a ten-thousandth, so the error of a faster convolution would count as length.
  const ops::ExactConvolutionScope exact;
  const at::Tensor distances = at::empty({samples_.size()}, target_.device);
  for_each_batch(INT64_MAX, "path length", [&](int64_t first, std::vector<generate::Sample> batch) {
    const runtime::Tensors inputs = inputs_for(batch);
    for (generate::Sample& sample : batch) {  // The path leads to the z that follows in the seed's stream.
      NumpyRandom random(sample.seed);
      sample.z.resize(generator_->info().z_dim);
      for (int draws = 0; draws < 2; ++draws) std::ranges::generate(sample.z, [&] { return random.normal(); });
    }
    const at::Tensor start = ws_of(inputs);
    const models::Noise noise{models::NoiseMode::kRandom, inputs[generate::kSeeds]};
    const models::Lpips::Embedding before = lpips.embed(generator_->synthesis(start, {}, noise));
    const at::Tensor after = generator_->synthesis(start.lerp(ws_of(inputs_for(batch)), step), {}, noise);
    distances.narrow(0, first, std::ssize(batch)).copy_(lpips.distance(after, before));
  });
  require_finite(distances.sum().item<double>(), generator_->info());
  return trimmed_mean(distances.cpu()) / (step * step);
}

std::vector<double> FloatSampler::equivariance(const std::vector<Kind>& kinds) {
  constexpr int64_t kSamplesOfAMovement = 4;
  std::vector<EquivarianceError> errors(kinds.size());
  for_each_batch(kSamplesOfAMovement, "equivariance", [&](int64_t first, std::vector<generate::Sample> batch) {
    const at::Tensor ws = ws_of(inputs_for(batch));
    const at::Tensor still = generator_->synthesis(ws);
    std::vector<EquivarianceError> sums = errors;  // A batch that runs out of memory must leave no trace.
    for (size_t i = 0; i < kinds.size(); ++i) {
      NumpyRandom random(~(batch.front().seed - static_cast<uint32_t>(first % kSamplesOfAMovement)));
      const Movement movement = random_movement(kinds[i], generator_->info().picture.width, random);
      for (generate::Sample& sample : batch) movement.apply_to(sample.settings);
      sums[i].add(still, generator_->synthesis(ws, inputs_for(batch)[generate::kTransform]), movement);
    }
    errors = std::move(sums);
  });
  std::vector<double> results(errors.size());
  std::ranges::transform(errors, results.begin(), [&](const EquivarianceError& error) {
    return require_finite(error.psnr(), generator_->info());
  });
  return results;
}

}  // namespace gan::metrics
