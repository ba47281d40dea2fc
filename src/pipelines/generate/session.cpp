#include "pipelines/generate/session.h"

#include <ATen/ops/empty.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "models/make_generator.h"
#include "runtime/gpu.h"
#include "runtime/memory.h"

namespace gan::generate {
namespace {

void take_results(const runtime::Tensors& results, int64_t index, Sample& sample) {
  const bool spoiled = results[PlacedGenerator::kSpoiled].const_data_ptr<bool>()[index];
  sample.pixels = spoiled ? at::Tensor() : results[PlacedGenerator::kPixels][index];
  if (results.size() > PlacedGenerator::kWs) sample.ws = results[PlacedGenerator::kWs][index].contiguous();
}

}  // namespace

GeneratorSession::GeneratorSession(weights::GeneratorModel model, const runtime::Options& options, int64_t pictures,
                                   bool with_latents, const std::optional<runtime::Target>& chosen)
    : model_(std::move(model)),
      info_(model_),
      provenance_(std::async(jobs::provenance_of, std::cref(model_))),
      options_(options),
      with_latents_(with_latents),
      target_(chosen ? *chosen : runtime::choose_target(options)),
      plan_(runtime::make_plan(options,
                               {std::max<int64_t>(pictures, 1), info_.picture.width * info_.picture.height,
                                models::bytes_per_picture(model_, target_.dtype)},
                               target_)),
      fallback_(target_.dtype, options.deterministic, info_.origin, [this] {
        runtime::Target exact = target_;
        exact.dtype = at::kFloat;
        return std::make_unique<PlacedGenerator>(model_, exact, runtime::Plan(), options_.reference_ops, with_latents_);
      }) {
  while (!fits([&] { generator(); })) {
  }
  log::debug(concat("Batch ", plan_.batch, plan_.graph ? ", in a CUDA graph" : "", plan_.tune ? ", tuned" : "", "."));
}

PlacedGenerator& GeneratorSession::generator() {
  if (!generator_) {
    generator_ = std::make_unique<PlacedGenerator>(model_, target_, plan_, options_.reference_ops, with_latents_);
  }
  return *generator_;
}

models::NoiseMode GeneratorSession::noise_of(const Sample& sample) const {
  if (sample.noise) return models::NoiseMode::kFitted;
  return info_.has_noise ? sample.settings.noise_mode.value_or(models::NoiseMode::kConst) : models::NoiseMode::kConst;
}

std::vector<Sample> GeneratorSession::run(std::vector<Sample> batch) {
  if (fallback_.for_good() && target_.dtype != at::kFloat) switch_to_float32();
  Started started = start(std::move(batch));
  if (!target_.device.is_cpu()) std::swap(started, under_way_);
  return finish(std::move(started));
}

GeneratorSession::Started GeneratorSession::start(std::vector<Sample> samples) {
  Started started{std::move(samples)};
  std::vector<const Sample*> wanted;
  for (const Sample& sample : started.samples) {
    if (sample.needs_pixels) wanted.push_back(&sample);
  }
  for (PlacedGenerator::Samples rest = wanted; !rest.empty();) {
    const models::NoiseMode noise = noise_of(*rest.front());
    int64_t count = 1;
    while (count < std::min<int64_t>(std::ssize(rest), plan_.batch) && noise_of(*rest[count]) == noise) ++count;
    const auto submit = [&] {
      started.parts.push_back({count, generator().runner(noise).submit(generator().inputs_for(rest.first(count)))});
    };
    if (fits(submit)) rest = rest.subspan(count);
  }
  return started;
}

std::vector<Sample> GeneratorSession::finish(Started started) {
  auto part = started.parts.begin();
  int64_t index = 0;
  for (Sample& sample : started.samples) {
    if (!sample.needs_pixels) continue;
    take_results(part->results.wait(), index, sample);
    const bool spoiled = !sample.pixels.defined();
    if (spoiled && fallback_.applies()) render_in_float32(sample);
    if (sample.pixels.defined()) fallback_.count(spoiled);
    if (++index == part->pictures) {
      ++part;
      index = 0;
    }
  }
  return std::move(started.samples);
}

at::Tensor GeneratorSession::draw_on_device(std::span<const Sample> samples) {
  if (fallback_.for_good() && target_.dtype != at::kFloat) switch_to_float32();
  std::vector<const Sample*> batch;
  runtime::Tensors results;
  const auto draw = [&] {
    batch.resize(std::min<size_t>(plan_.batch, samples.size()));
    std::ranges::transform(samples.first(batch.size()), batch.begin(), [](const Sample& sample) { return &sample; });
    results = generator().runner(noise_of(samples.front())).run_in_place(generator().inputs_for(batch));
  };
  while (!fits(draw)) {
  }
  at::Tensor pixels = results[PlacedGenerator::kPixels].narrow(0, 0, std::ssize(batch));
  const at::Tensor spoiled = results[PlacedGenerator::kSpoiled].cpu();
  for (int64_t i = 0; i < std::ssize(batch); ++i) {
    if (spoiled.const_data_ptr<bool>()[i]) {
      Sample again = samples[i];
      pixels = pixels.clone();  // A second try may have to free the generator.
      if (fallback_.applies()) render_in_float32(again);
      if (!again.pixels.defined()) {
        throw UserError(concat(info_.origin, ": seed ", again.seed, " gives values that are not finite, even in fp32. ",
                               "The weights are damaged: use another snapshot."));
      }
      pixels[i].copy_(again.pixels);
    }
    fallback_.count(spoiled.const_data_ptr<bool>()[i]);
  }
  return pixels;
}

void GeneratorSession::render_in_float32(Sample& sample) {
  const auto render = [&] {
    PlacedGenerator& exact = fallback_.network();
    const runtime::Tensors inputs = exact.inputs_for(std::array<const Sample*, 1>{&sample});
    take_results(exact.runner(noise_of(sample)).submit(inputs).wait(), 0, sample);
  };
  if (runtime::has_memory_for(render)) return;
  free_the_device();
  if (!runtime::has_memory_for(render)) fail_for_memory(at::kFloat, 1);
  if (plan_.batch > 1 && !options_.deterministic) halve_batch();
}

void GeneratorSession::switch_to_float32() {
  free_the_device();
  target_.dtype = at::kFloat;
  plan_.tune = plan_.search = false;
}

at::Tensor GeneratorSession::ws_of(std::span<const Sample> samples) {
  at::Tensor ws = at::empty({std::ssize(samples), info_.num_ws, info_.w_dim});
  // The batches have the usual size, so that the ws are, to the bit, those behind each sample's own picture.
  for (int64_t done = 0; done < std::ssize(samples);) {
    std::vector<const Sample*> batch;
    for (const Sample& sample : samples.subspan(done, std::min<int64_t>(plan_.batch, std::ssize(samples) - done))) {
      batch.push_back(&sample);
    }
    if (fits([&] { ws.narrow(0, done, std::ssize(batch)).copy_(generator().ws_of(batch)); })) done += std::ssize(batch);
  }
  return ws;
}

bool GeneratorSession::fits(const std::function<void()>& work) {
  if (runtime::has_memory_for(work)) return true;
  free_the_device();
  if (plan_.batch == 1 || options_.deterministic) fail_for_memory(target_.dtype, plan_.batch);
  halve_batch();
  return false;
}

void GeneratorSession::free_the_device() {
  generator_.reset();
  fallback_.release();
  if (target_.device.is_cpu()) return;
  runtime::gpu::release_workspaces();
  runtime::gpu::release_cache();
}

void GeneratorSession::halve_batch() {
  plan_.batch = runtime::halved_batch(target_, plan_.batch);
  plan_.tune = plan_.search = false;  // Their trials take memory of their own.
}

void GeneratorSession::fail_for_memory(at::ScalarType dtype, int batch) const {
  constexpr int64_t kMebibyte = 1 << 20;
  const auto mebibytes = [](int64_t bytes) { return concat((bytes + kMebibyte - 1) / kMebibyte, " MiB"); };
  const int64_t picture = models::bytes_per_picture(model_, dtype);
  const bool on_gpu = !target_.device.is_cpu();
  throw UserError(concat(
      info_.origin, ": ", target_.device, " ran out of memory at batch ", batch,
      ". The weights and one picture need about ", mebibytes(info_.parameters * int64_t{sizeof(float)} + picture),
      ", and each further picture ", mebibytes(picture),
      on_gpu ? concat("; ", mebibytes(runtime::gpu::available_bytes(target_.device)), " are free") : "", ". ",
      batch > 1 ? "Pass a smaller --batch"
      : on_gpu  ? "Free some, or pass --device cpu"
                : kFreeMemory,
      "."));
}

}  // namespace gan::generate
