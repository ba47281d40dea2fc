#include "pipelines/renderer.h"

#include <ATen/Context.h>
#include <c10/core/InferenceMode.h>

#include <deque>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "models/stylegan2/generator.h"
#include "models/stylegan3/generator.h"
#include "ops/reference.h"
#include "pipelines/latents.h"
#include "runtime/gpu.h"
#include "runtime/tuning_cache.h"

namespace gan::pipelines {
namespace {

using models::Generator;

Outline checked(Outline outline, const PictureSettings& settings) {
  check_settings(outline, settings);
  return outline;
}

int64_t bytes_per_picture(const weights::GeneratorModel& model, at::ScalarType dtype) {
  if (const auto* third = std::get_if<weights::Model>(&model)) {
    return models::stylegan3::Generator::bytes_per_picture(third->architecture, dtype);
  }
  return models::stylegan2::Generator::bytes_per_picture(std::get<weights::StyleGan2Model>(model).architecture, dtype);
}

std::shared_ptr<Generator> make_generator(const weights::GeneratorModel& model, const models::Placement& placement, const PictureSettings& settings) {
  if (const auto* third = std::get_if<weights::Model>(&model)) return std::make_shared<models::stylegan3::Generator>(*third, placement);
  return std::make_shared<models::stylegan2::Generator>(std::get<weights::StyleGan2Model>(model), placement, settings.noise_mode.value_or(models::NoiseMode::kConst));
}

runtime::Plan plan_for(const runtime::Workload& workload, const runtime::Options& options, const runtime::Target& target) {
  const auto gpu_bytes =
      target.device.is_cpu() ? std::nullopt : std::optional(runtime::gpu::available_bytes(target.device));
  return runtime::make_plan(options, workload, gpu_bytes);
}

runtime::Tensors forward(const Generator& generator, bool reference_ops, const runtime::Tensors& inputs,
                         const models::StepObserver& observer = {}) {
  const c10::InferenceMode no_gradients;
  const ops::ReferenceScope decompositions(reference_ops);
  const ops::Pixels pixels = generator.forward({inputs[0], inputs[1], inputs[2], inputs[3], inputs[4]}, observer);
  return {pixels.bytes, pixels.spoiled};
}

bool is_spoiled(const runtime::Tensors& results, size_t index) { return results[1].const_data_ptr<bool>()[index]; }

}  // namespace

Renderer::Renderer(weights::GeneratorModel model, const PictureSettings& settings, const runtime::Options& options,
                   int64_t pictures)
    : model_(std::move(model)), outline_(checked(Outline(model_), settings)),
      settings_(settings),
      reference_ops_(options.reference_ops),
      target_(runtime::choose_target(options)),
      plan_(plan_for({pictures, outline_.picture.width * outline_.picture.height, bytes_per_picture(model_, target_.dtype)}, options, target_)),
      generator_(build(target_.dtype, plan_)),
      runner_(runner_for(generator_, target_.dtype, plan_)) {
  log::debug(concat("Batch ", plan_.batch, plan_.graph ? ", in a CUDA graph" : "", plan_.tune ? ", tuned" : "", "."));
}

std::shared_ptr<Generator> Renderer::build(at::ScalarType dtype, const runtime::Plan& plan) const {
  const c10::InferenceMode no_gradients;
  ops::tuning::Tuner tuner(plan.recall ? runtime::open_tuning_cache() : nullptr,
                           plan.tune ? ops::tuning::Tuner::measure : ops::tuning::Tuner::Timer());
  auto generator = make_generator(model_, {target_.device, dtype, plan.batch, tuner}, settings_);
  if (plan.tune) runtime::gpu::release_cache();
  // In float32 the search tries kernels so slow that it takes over 20 seconds.
  at::globalContext().setBenchmarkCuDNN(plan.search && dtype == at::kHalf);
  return generator;
}

std::unique_ptr<runtime::Runner> Renderer::runner_for(const std::shared_ptr<Generator>& generator, at::ScalarType dtype,
                                                      const runtime::Plan& plan) const {
  const auto network = [generator, reference_ops = reference_ops_](const runtime::Tensors& inputs) {
    return forward(*generator, reference_ops, inputs);
  };
  const int64_t map_bytes = plan.batch * generator->largest_map() * static_cast<int64_t>(c10::elementSize(dtype));
  return std::make_unique<runtime::Runner>(target_.device, network, plan.graph, map_bytes);
}

void Renderer::run_steps(const runtime::Tensors& inputs, const models::StepObserver& observer) const {
  forward(*generator_, reference_ops_, inputs, observer);
}

void Renderer::render(const Seeds& seeds, const Sink& sink) {
  struct Batch {
    std::vector<uint32_t> seeds;
    runtime::Pending results;
  };
  const size_t ahead = target_.device.is_cpu() ? 0 : 1;
  std::deque<Batch> under_way;
  for (int64_t next = 0; next < seeds.size() || !under_way.empty();) {
    if (next < seeds.size() && under_way.size() <= ahead) {
      std::vector<uint32_t> batch;
      while (next < seeds.size() && std::cmp_less(batch.size(), plan_.batch)) batch.push_back(seeds[next++]);
      under_way.push_back({batch, submit(batch)});
    } else {
      deliver(under_way.front().seeds, under_way.front().results, sink);
      under_way.pop_front();
    }
  }
}

runtime::Pending Renderer::submit(std::vector<uint32_t> seeds) {
  if (plan_.pad_batches) seeds.resize(plan_.batch, seeds.back());
  try {
    return runner_->submit(make_inputs(outline_, settings_, seeds));
  } catch (const c10::OutOfMemoryError&) {
    const int64_t mib = bytes_per_picture(model_, target_.dtype) >> 20;
    throw UserError(concat(outline_.origin, ": ", target_.device, " ran out of memory at batch ", plan_.batch,
                           ", where a picture takes about ", mib, " MiB. ",
                           plan_.batch > 1 ? "Pass a smaller --batch." : "Free some, or pass --device cpu."));
  }
}

void Renderer::deliver(std::span<const uint32_t> seeds, const runtime::Pending& batch, const Sink& sink) {
  const runtime::Tensors& results = batch.wait();
  for (size_t i = 0; i < seeds.size(); ++i) {
    if (!is_spoiled(results, i)) {
      sink(seeds[i], results[0][static_cast<int64_t>(i)]);
    } else {
      sink(seeds[i], target_.dtype == at::kFloat ? at::Tensor() : render_in_float32(seeds[i]));
    }
  }
}

at::Tensor Renderer::render_in_float32(uint32_t seed) {
  if (!float32_runner_) {
    log::info(concat("Seed ", seed, " is beyond the range of fp16. Such pictures are made in fp32, which is slower."));
    float32_runner_ = runner_for(build(at::kFloat, {}), at::kFloat, {});
  }
  const runtime::Pending pending = float32_runner_->submit(make_inputs(outline_, settings_, {&seed, 1}));
  const runtime::Tensors& results = pending.wait();
  return is_spoiled(results, 0) ? at::Tensor() : results[0][0];
}

}  // namespace gan::pipelines
