#include "pipelines/project/objective.h"

#include <ATen/ops/linalg_vector_norm.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/where.h>
#include <c10/core/AutogradState.h>
#include <torch/csrc/autograd/autograd.h>

#include <cmath>

#include "runtime/gpu.h"

namespace gan::project {
namespace {

constexpr double kPixelWeight = 2, kNoiseWeight = 1e5;

// Gradients pass through float16 maps, so each network's are first brought into the middle of that range: LPIPS's by
// this factor, and the generator's to this root mean square. The loss scale lowers both after an overflow.
constexpr double kLpipsScale = 0x1p16, kImageGradient = 0x1p-7;

enum ObjectiveInput { kWsInput, kScaleInput, kNoiseInput };
enum ObjectiveResult { kFigures, kImage, kWsGradient, kNoiseGradient };

at::Tensor for_each_picture(const at::Tensor& values, const at::Tensor& like) {
  std::vector<int64_t> shape(like.dim(), 1);
  shape[0] = -1;
  return values.view(shape);
}

}  // namespace

Objective::Objective(const models::Generator& generator, const models::Lpips& lpips, Method method, at::Tensor targets,
                     bool graph)
    : generator_(generator),
      lpips_(lpips),
      noise_layout_(generator.info()),
      method_(method),
      uses_graph_(graph),
      targets_(std::move(targets)),
      loss_scale_(targets_.new_ones({targets_.size(0)})),
      embedded_(lpips.embed(targets_)) {
  if (method != Method::kLbfgs) return;
  // A target's white may stand for anything brighter, since bytes are clipped; and so for its black.
  constexpr double kFar = 1e30;
  least_ = targets_.masked_fill(targets_.gt(-1), -kFar);
  most_ = targets_.masked_fill(targets_.lt(1), kFar);
}

runtime::Tensors Objective::run(const runtime::Tensors& inputs) {
  if (!uses_graph_) return enqueue(inputs);
  if (!graph_) {
    // libtorch never joins the blocks that it gets from the driver, so maps that grow from layer to layer would each
    // take a new one. Given one that is large enough, it cuts them all from that.
    constexpr int kLargestMapsInUse = 4;
    const auto bytes = static_cast<int64_t>(kLargestMapsInUse * generator_.largest_map()) * targets_.size(0) *
                       static_cast<int64_t>(c10::elementSize(generator_.dtype()));
    const auto in_one_block = [this, bytes](const runtime::Tensors& placed) {
      runtime::gpu::allocate_workspaces();  // which would keep the block from ever being released
      targets_.new_empty({bytes}, at::kByte);
      return enqueue(placed);
    };
    runtime::gpu::release_cache();
    graph_.emplace(targets_.device(), in_one_block, /*eager_calls=*/1)(inputs);
  }
  return (*graph_)(inputs);
}

void Objective::release_graph() {
  if (!graph_) return;
  graph_.reset();
  runtime::gpu::release_workspaces();
  runtime::gpu::release_cache();
}

runtime::Tensors Objective::enqueue(const runtime::Tensors& inputs) const {
  // On this thread, the backward pass sees the caller's ReferenceScope, and takes no workspaces of its own.
  c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
  const bool has_noise = inputs.size() > kNoiseInput, fits_noise = has_noise && method_ == Method::kAdam;
  runtime::Tensors unknowns{inputs[kWsInput].detach().requires_grad_()};
  const at::Tensor noise = has_noise ? inputs[kNoiseInput].detach().requires_grad_(fits_noise) : at::Tensor();
  if (fits_noise) unknowns.push_back(noise);
  const at::Tensor image =
      generator_.synthesis(unknowns[0], {}, {.maps = has_noise ? noise_layout_.maps_of(noise) : models::NoiseMaps()});

  const at::Tensor drawn = image.detach();
  const at::Tensor compared = method_ == Method::kLbfgs ? drawn.clamp(least_, most_) : drawn;
  const at::Tensor error = compared.sub(targets_);
  const auto values = static_cast<double>(error[0].numel());
  const at::Tensor squared_error = at::linalg_vector_norm(error.flatten(1), 2, 1).square_().div_(values);

  const at::Tensor leaf = compared.detach().requires_grad_(), lpips_scale = inputs[kScaleInput].mul(kLpipsScale);
  const at::Tensor lpips = lpips_of(leaf);
  at::Tensor gradient =
      torch::autograd::grad({lpips}, {leaf}, {lpips_scale})[0].div(for_each_picture(lpips_scale, leaf));
  at::Tensor loss = lpips.detach();
  if (method_ == Method::kLbfgs) {
    loss = loss.add(squared_error, kPixelWeight);
    gradient.add_(error, 2 * kPixelWeight / values).mul_(compared.eq(drawn));
  }

  const at::Tensor length = at::linalg_vector_norm(gradient.flatten(1), 2, 1).clamp_min_(1e-20);
  const at::Tensor scale = inputs[kScaleInput].mul(kImageGradient * std::sqrt(values)).div_(length);
  runtime::Tensors gradients =
      torch::autograd::grad({image}, unknowns, {gradient.mul_(for_each_picture(scale, gradient))});
  for (at::Tensor& each : gradients) each = each.div(for_each_picture(scale, each));
  if (fits_noise) {
    const at::Tensor penalty = noise_layout_.penalty(noise).mul(kNoiseWeight);
    gradients[1].add_(torch::autograd::grad({penalty.sum()}, {noise})[0]);
    loss = loss.add(penalty.detach());
  }
  // An overflow anywhere on the way back reaches the first layers' styles.
  const at::Tensor checked = loss.add(gradients[0].flatten(1).sum(1).mul_(0));
  gradients.insert(gradients.begin(), {at::stack({checked, lpips.detach(), squared_error}, 1), drawn});
  return gradients;
}

Evaluation Objective::operator()(const Point& point) {
  constexpr int kMostTries = 4;
  constexpr double kBackOff = 1.0 / 16;
  runtime::Tensors inputs{point.ws, loss_scale_};
  if (point.noise.defined()) inputs.push_back(point.noise);
  for (int tries = 1;; ++tries) {
    const runtime::Tensors results = run(inputs);
    const at::Tensor figures = results[kFigures].cpu();
    Evaluation evaluation{
        {},
        {results[kWsGradient], results.size() > kNoiseGradient ? results[kNoiseGradient] : at::Tensor()},
        results[kImage]};
    bool again = false;
    for (int64_t i = 0; i < figures.size(0); ++i) {
      const float* const row = figures.const_data_ptr<float>() + i * figures.stride(0);
      const Evaluation::Figures& each = evaluation.figures.emplace_back(Evaluation::Figures{row[0], row[1], row[2]});
      if (std::isfinite(each.loss) || !std::isfinite(each.lpips) || tries == kMostTries) continue;
      loss_scale_[i].mul_(kBackOff);  // The picture is sound, so its gradient has overflowed.
      again = true;
    }
    if (!again) return evaluation;
  }
}

}  // namespace gan::project
