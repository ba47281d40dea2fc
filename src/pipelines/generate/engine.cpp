#include "pipelines/generate/engine.h"

#include <ATen/Context.h>
#include <c10/core/InferenceMode.h>

#include "models/stylegan2/generator.h"
#include "models/stylegan3/generator.h"
#include "ops/reference.h"
#include "pipelines/generate/inputs.h"
#include "runtime/gpu.h"
#include "runtime/tuning_cache.h"

namespace gan::pipelines {
namespace {

std::shared_ptr<models::Generator> make_generator(const weights::GeneratorModel& model, const Engine::Build& build) {
  const c10::InferenceMode no_gradients;
  ops::tuning::Tuner tuner(build.plan.recall ? runtime::open_tuning_cache() : nullptr,
                           build.plan.tune ? ops::tuning::Tuner::measure : ops::tuning::Tuner::Timer());
  const models::Placement placement{build.device, build.dtype, build.plan.batch, tuner};
  if (const auto* third = std::get_if<weights::StyleGan3Model>(&model)) {
    return std::make_shared<models::stylegan3::Generator>(*third, placement);
  }
  return std::make_shared<models::stylegan2::Generator>(std::get<weights::StyleGan2Model>(model), placement,
                                                        build.noise_mode);
}

models::Inputs named(runtime::Tensors inputs) {
  inputs.resize(7);
  return {inputs[0], inputs[1], inputs[2], inputs[3], inputs[4], inputs[5], inputs[6]};
}

}  // namespace

Engine::Engine(const weights::GeneratorModel& model, const Build& build)
    : outline_(model), build_(build), generator_(make_generator(model, build)) {
  if (build.plan.tune) runtime::gpu::release_cache();
  // In float32 the search tries kernels so slow that it takes over 20 seconds.
  at::globalContext().setBenchmarkCuDNN(build.plan.search && build.dtype == at::kHalf);
  const int64_t map_bytes =
      build.plan.batch * generator_->largest_map() * static_cast<int64_t>(c10::elementSize(build.dtype));
  runner_ = std::make_unique<runtime::Runner>(
      build.device, [this](const runtime::Tensors& inputs) { return run_steps(inputs, {}); }, build.plan.graph,
      map_bytes);
}

int64_t Engine::bytes_per_picture(const weights::GeneratorModel& model, at::ScalarType dtype) {
  if (const auto* third = std::get_if<weights::StyleGan3Model>(&model)) {
    return models::stylegan3::Generator::bytes_per_picture(third->architecture, dtype);
  }
  return models::stylegan2::Generator::bytes_per_picture(std::get<weights::StyleGan2Model>(model).architecture, dtype);
}

runtime::Tensors Engine::inputs_for(Shots shots) const {
  return make_inputs(outline_, shots, build_.plan.pad_batches ? build_.plan.batch : std::ssize(shots),
                     build_.with_latents);
}

runtime::Tensors Engine::run_steps(const runtime::Tensors& inputs, const models::StepObserver& observer) const {
  const c10::InferenceMode no_gradients;
  const ops::ReferenceScope decompositions(build_.reference_ops);
  const auto [pixels, ws] = generator_->forward(named(inputs), observer);
  if (build_.with_latents) return {pixels.bytes, pixels.spoiled, ws};
  return {pixels.bytes, pixels.spoiled};
}

at::Tensor Engine::latents_of(Shots shots) const {
  runtime::Tensors inputs = inputs_for(shots);
  for (at::Tensor& input : inputs) input = input.to(build_.device);
  const c10::InferenceMode no_gradients;
  const ops::ReferenceScope decompositions(build_.reference_ops);
  return generator_->latents(named(inputs)).narrow(0, 0, std::ssize(shots)).cpu();
}

}  // namespace gan::pipelines
