#include "pipelines/generate/renderer.h"

#include <ATen/ops/empty.h>

#include <algorithm>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/text.h"
#include "runtime/gpu.h"
#include "runtime/memory.h"

namespace gan::pipelines {
namespace {

runtime::Plan plan_for(const runtime::Workload& workload, const runtime::Options& options,
                       const runtime::Target& target) {
  const auto gpu_bytes =
      target.device.is_cpu() ? std::nullopt : std::optional(runtime::gpu::available_bytes(target.device));
  return runtime::make_plan(options, workload, gpu_bytes);
}

/// Does `work`, and returns false if memory ran out in it.
bool has_memory_for(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    if (!runtime::memory_ran_out(error)) throw;
    return false;
  }
}

Rendered pick(const runtime::Tensors& results, int64_t index) {
  const bool spoiled = results[Engine::kSpoiled].const_data_ptr<bool>()[index];
  return {spoiled ? at::Tensor() : results[Engine::kPixels][index],
          results.size() > Engine::kLatents ? results[Engine::kLatents][index].contiguous() : at::Tensor()};
}

}  // namespace

Renderer::Renderer(weights::GeneratorModel model, const runtime::Options& options, const Demand& demand)
    : model_(std::move(model)),
      outline_(model_),
      options_(options),
      with_latents_(demand.with_latents),
      usual_noise_(noise_of({.settings = {.noise_mode = demand.noise_mode}})),
      target_(runtime::choose_target(options)),
      plan_(plan_for({std::max<int64_t>(demand.pictures, 1), outline_.picture.width * outline_.picture.height,
                      Engine::bytes_per_picture(model_, target_.dtype)},
                     options, target_)) {
  while (!fits([&] { engine(); })) {
  }
  log::debug(concat("Batch ", plan_.batch, plan_.graph ? ", in a CUDA graph" : "", plan_.tune ? ", tuned" : "", "."));
}

models::NoiseMode Renderer::noise_of(const Shot& shot) const {
  return outline_.has_noise ? shot.noise_mode() : models::NoiseMode::kConst;
}

Engine& Renderer::engine_for(models::NoiseMode noise_mode) {
  const Engine::Build build{target_.device, target_.dtype, plan_, noise_mode, options_.reference_ops, with_latents_};
  return engines_.try_emplace(noise_mode, model_, build).first->second;
}

void Renderer::render(const Feed& feed) {
  const size_t ahead = target_.device.is_cpu() ? 0 : 1;
  for (;;) {
    std::vector<Task> tasks = gather(feed);
    const bool idle = tasks.empty();
    if (idle && under_way_.empty()) return;
    if (!idle) submit(std::move(tasks));
    if (idle || under_way_.size() > ahead) deliver_oldest();
  }
}

std::vector<Task> Renderer::gather(const Feed& feed) {
  // Otherwise a long run of finished pictures would pile up behind a batch that is not full.
  constexpr size_t kMostTasks = 16384;
  std::vector<Task> tasks;
  std::optional<models::NoiseMode> noise_mode;
  for (int shots = 0; shots < plan_.batch && tasks.size() < kMostTasks && !interrupted();) {
    if (put_back_.empty()) {
      std::optional<Task> task = feed(/*wait=*/tasks.empty() && under_way_.empty());
      if (!task) break;
      put_back_.push_back(*std::move(task));
    }
    if (const std::optional<Shot>& shot = put_back_.front().shot) {
      if (noise_mode && noise_mode != noise_of(*shot)) break;
      noise_mode = noise_of(*shot);
      ++shots;
    }
    tasks.push_back(std::move(put_back_.front()));
    put_back_.pop_front();
  }
  return tasks;
}

void Renderer::submit(std::vector<Task> tasks) {
  std::vector<const Shot*> shots;
  for (const Task& task : tasks) {
    if (task.shot) shots.push_back(&*task.shot);
  }
  std::optional<runtime::Pending> results;
  if (shots.empty() || fits([&] { results = engine_for(noise_of(*shots.front())).submit(shots); })) {
    under_way_.push_back({std::move(tasks), std::move(results)});
  } else {
    put_back_.insert(put_back_.begin(), std::move_iterator(tasks.begin()), std::move_iterator(tasks.end()));
  }
}

void Renderer::deliver_oldest() {
  const Batch& batch = under_way_.front();
  for (int64_t index = 0; const Task& task : batch.tasks) {
    Rendered picture;
    if (task.shot && batch.results) {
      picture = pick(batch.results->wait(), index++);
      if (!picture.pixels.defined() && target_.dtype != at::kFloat) picture = render_in_float32(*task.shot);
    }
    task.done(picture);
  }
  under_way_.pop_front();
}

Rendered Renderer::render_in_float32(const Shot& shot) {
  if (float32_engines_.empty()) {
    log::info("A picture is beyond the range of fp16. Such pictures are made in fp32, which is slower.");
  }
  const Engine::Build build{target_.device, at::kFloat, {}, noise_of(shot), options_.reference_ops, with_latents_};
  Rendered picture;
  const auto work = [&] {
    Engine& exact = float32_engines_.try_emplace(build.noise_mode, model_, build).first->second;
    picture = pick(exact.submit(std::array{&shot}).wait(), 0);
  };
  if (has_memory_for(work)) return picture;
  drop_engines();
  if (!has_memory_for(work)) fail_for_memory(at::kFloat, 1);
  if (plan_.batch > 1 && !options_.deterministic) halve_batch();
  return picture;
}

at::Tensor Renderer::latents_of(std::span<const Shot> shots) {
  at::Tensor ws = at::empty({std::ssize(shots), outline_.num_ws, outline_.mapping.w_dim});
  // In batches of the usual size, so that each w is, to the bit, the one behind the shot's own picture.
  for (int64_t done = 0; done < std::ssize(shots);) {
    std::vector<const Shot*> batch;
    for (const Shot& shot : shots.subspan(done, std::min<int64_t>(plan_.batch, std::ssize(shots) - done))) {
      batch.push_back(&shot);
    }
    if (fits([&] { ws.narrow(0, done, std::ssize(batch)).copy_(engine().latents_of(batch)); })) {
      done += std::ssize(batch);
    }
  }
  return ws;
}

bool Renderer::fits(const std::function<void()>& work) {
  if (has_memory_for(work)) return true;
  const int batch = plan_.batch;
  drop_engines();
  while (!under_way_.empty()) deliver_oldest();
  if (batch == 1 || options_.deterministic) fail_for_memory(target_.dtype, batch);
  if (plan_.batch == batch) halve_batch();
  return false;
}

void Renderer::drop_engines() {
  engines_.clear();
  float32_engines_.clear();
  if (target_.device.is_cpu()) return;
  runtime::gpu::release_workspaces();
  runtime::gpu::release_cache();
}

void Renderer::halve_batch() {
  log::warning(
      concat(target_.device, " ran out of memory at batch ", plan_.batch, ". Going on with ", plan_.batch / 2, "."));
  plan_.batch /= 2;
  plan_.tune = plan_.search = false;  // their trials take memory of their own
}

void Renderer::fail_for_memory(at::ScalarType dtype, int batch) const {
  constexpr int64_t kMebibyte = 1 << 20;
  const auto mebibytes = [](int64_t bytes) { return concat((bytes + kMebibyte - 1) / kMebibyte, " MiB"); };
  const int64_t parameters = std::visit([](const auto& model) { return weights::parameter_count(model); }, model_);
  const int64_t picture = Engine::bytes_per_picture(model_, dtype);
  const bool on_gpu = !target_.device.is_cpu();
  throw UserError(
      concat(outline_.origin, ": ", target_.device, " ran out of memory at batch ", batch,
             ". The weights and one picture need about ", mebibytes(parameters * int64_t{sizeof(float)} + picture),
             ", and each further picture ", mebibytes(picture),
             on_gpu ? concat("; ", mebibytes(runtime::gpu::available_bytes(target_.device)), " are free") : "", ". ",
             batch > 1 ? "Pass a smaller --batch."
             : on_gpu  ? "Free some, or pass --device cpu."
                       : "Close other programs."));
}

}  // namespace gan::pipelines
