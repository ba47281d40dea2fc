#include "pipelines/generate/placed_generator.h"

#include <ATen/Context.h>
#include <c10/core/InferenceMode.h>

#include "models/make_generator.h"
#include "ops/reference.h"
#include "pipelines/generate/network_inputs.h"
#include "runtime/gpu.h"
#include "runtime/tuning_cache.h"

namespace gan::generate {

PlacedGenerator::PlacedGenerator(const weights::GeneratorModel& model, const runtime::Target& target,
                                 const runtime::Plan& plan, bool reference_ops, bool with_latents)
    : target_(target), plan_(plan), reference_ops_(reference_ops), with_latents_(with_latents) {
  ops::tuning::Tuner tuner(plan.recall ? runtime::open_tuning_cache() : nullptr,
                           plan.tune ? ops::tuning::Tuner::measure : ops::tuning::Tuner::Timer());
  generator_ = models::make_generator(model, {target.device, target.dtype, plan.batch, &tuner});
  if (plan.tune) runtime::gpu::release_cache();
  // In float32 the search tries kernels so slow that it takes over 20 seconds.
  at::globalContext().setBenchmarkCuDNN(plan.search && target.dtype == at::kHalf);
}

int64_t PlacedGenerator::padded_size(Samples samples) const {
  return plan_.pad_batches ? plan_.batch : std::ssize(samples);
}

runtime::Tensors PlacedGenerator::inputs_for(Samples samples) const {
  runtime::Tensors inputs = network_inputs(generator_->info(), samples, padded_size(samples), with_latents_);
  if (!samples.front()->noise) return inputs;
  std::ranges::copy(noise_inputs(generator_->info(), samples, padded_size(samples)), std::back_inserter(inputs));
  return inputs;
}

runtime::AsyncRunner& PlacedGenerator::runner(models::NoiseMode noise_mode) {
  const auto network = [this, noise_mode](const runtime::Tensors& inputs) { return forward(inputs, noise_mode); };
  const int64_t map_bytes =
      plan_.batch * generator_->largest_map() * static_cast<int64_t>(c10::elementSize(target_.dtype));
  return runners_.try_emplace(noise_mode, target_.device, network, plan_.graph, map_bytes).first->second;
}

at::Tensor PlacedGenerator::map_to_ws(const runtime::Tensors& inputs) const {
  const at::Tensor ws = generator_->mapping(inputs[kZ], inputs[kLabel], inputs[kTruncation]);
  return with_latents_ ? inputs[kOffset].addcmul(ws, inputs[kShare]) : ws;
}

runtime::Tensors PlacedGenerator::forward(const runtime::Tensors& inputs, models::NoiseMode noise_mode) const {
  const c10::InferenceMode no_gradients;
  const ops::ReferenceScope decompositions(reference_ops_);
  const at::Tensor ws = map_to_ws(inputs);
  models::Noise noise{noise_mode, inputs[kSeeds]};
  if (noise_mode == models::NoiseMode::kFitted) {
    const auto& layers = generator_->info().noise_shapes;
    for (auto map = inputs.end() - std::ssize(layers); const auto& [layer, shape] : layers) noise.maps[layer] = *map++;
  }
  const ops::Pixels pixels = generator_->pixels(ws, inputs[kTransform], noise);
  if (with_latents_) return {pixels.bytes, pixels.spoiled, ws};
  return {pixels.bytes, pixels.spoiled};
}

at::Tensor PlacedGenerator::ws_of(Samples samples) const {
  const c10::InferenceMode no_gradients;
  const ops::ReferenceScope decompositions(reference_ops_);
  const runtime::Tensors inputs = network_inputs(generator_->info(), samples, padded_size(samples), with_latents_);
  return map_to_ws(runtime::moved_to(target_.device, inputs)).narrow(0, 0, std::ssize(samples)).cpu();
}

}  // namespace gan::generate
