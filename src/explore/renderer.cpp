#include "explore/renderer.h"

#include "base/error.h"
#include "pipelines/generate/offsets.h"

namespace gan::explore {
namespace {

/// A page asks for four thumbnails at a time, and a larger batch would keep a slider waiting.
constexpr int kGpuBatch = 4;
/// Enough to repay a CUDA graph, and too few for tuning to delay the start.
constexpr int64_t kPlannedBatches = 64;

/// A deterministic session never gives float16 up, so a slider that was pushed too far changes no later picture.
runtime::Options with_batch(runtime::Options options, int batch) {
  options.batch = batch;
  options.deterministic |= batch == 1;
  return options;
}

std::vector<generate::Sample> run_and_wait(generate::GeneratorSession& session, std::vector<generate::Sample> samples) {
  std::vector<generate::Sample> drawn = session.run(std::move(samples));
  return session.is_idle() ? drawn : session.run({});
}

/// The second batch is captured as a graph, which the first request should not have to wait for.
void warm_up(generate::GeneratorSession& session) {
  if (!session.plan().graph) return;
  for (int batch = 0; batch < 2; ++batch) run_and_wait(session, {generate::Sample()});
}

}  // namespace

Renderer::Renderer(const generate::Job& job, const weights::GeneratorModel& model)
    : target_(runtime::choose_target(job.runtime)),
      batch_(job.runtime.batch.value_or(target_.device.is_cpu() || job.runtime.deterministic ? 1 : kGpuBatch)),
      single_(model, with_batch(job.runtime, 1), kPlannedBatches, /*with_latents=*/true, target_),
      finisher_(job, target_, single_.info().picture),
      model_provenance_(single_.provenance()) {
  warm_up(single_);
  if (batch_ == 1) return;
  warm_up(batched_.emplace(model, with_batch(job.runtime, batch_), kPlannedBatches * batch_, /*with_latents=*/true,
                           target_));
}

jobs::Provenance Renderer::provenance_of(const generate::Sample& sample) {
  jobs::Provenance record = model_provenance_;
  if (sample.output) record.update(sample.output->provenance);
  record.update(finisher_.provenance(sample.settings.finishing));
  return record;
}

void Renderer::draw(std::vector<PendingSample> batch) {
  std::vector<generate::Sample> samples;
  try {
    for (PendingSample& pending : batch)
      generate::complete_offset(samples.emplace_back(std::move(pending.sample)), single_);
    samples = run_and_wait(batch.size() > 1 ? batched_.value() : single_, std::move(samples));
  } catch (const std::exception&) {
    for (PendingSample& pending : batch) pending.drawing.set_exception(std::current_exception());
    return;
  }
  for (auto drawn = samples.begin(); PendingSample& pending : batch) {
    try {
      pending.drawing.set_value(finish(*drawn++, std::ssize(samples)));
    } catch (const std::exception&) {
      pending.drawing.set_exception(std::current_exception());
    }
  }
}

Drawing Renderer::finish(const generate::Sample& drawn, int64_t batch) {
  if (!drawn.pixels.defined()) {
    throw UserError(
        "the picture's values are not finite, even in fp32. A latent, a strength, the truncation or the translation is "
        "far too large, or the weights are damaged.");
  }
  const at::Tensor pixels = finisher_.finish(drawn.pixels, drawn.settings.finishing).cpu().contiguous();
  const auto* const ws = drawn.ws.const_data_ptr<float>();
  return {generate::view_of(pixels).copy(), {ws, ws + drawn.ws.numel()}, batch};
}

}  // namespace gan::explore
