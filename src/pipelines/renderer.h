// Seeds to pixels on the host.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <span>

#include "models/step.h"
#include "pipelines/images.h"
#include "pipelines/outline.h"
#include "runtime/plan.h"
#include "runtime/runner.h"
#include "runtime/target.h"
#include "weights/model.h"

namespace gan::models {
class Generator;
}

namespace gan::pipelines {

class Renderer {
 public:
  /// Takes a seed and its uint8 [H,W,C] pixels, which are undefined if the network gave values that are not finite.
  using Sink = std::function<void(uint32_t seed, const at::Tensor& pixels)>;

  /// Builds the network for a job of about `pictures`. Throws a UserError if the settings do not suit the model.
  Renderer(weights::GeneratorModel model, const PictureSettings& settings, const runtime::Options& options, int64_t pictures);

  /// Gives `sink` every picture in order, on this thread, while the device works on the next batch. A picture that
  /// float16 spoils is made again in float32.
  void render(const Seeds& seeds, const Sink& sink);

  /// Runs the network on one batch and waits for it, leaving the pixels on the device.
  void run_network(const runtime::Tensors& inputs) { runner_->run_in_place(inputs); }
  /// Enqueues the network on the current stream, step by step. `inputs` are on the device.
  void run_steps(const runtime::Tensors& inputs, const models::StepObserver& observer) const;

  const Outline& outline() const { return outline_; }
  const runtime::Target& target() const { return target_; }
  const runtime::Plan& plan() const { return plan_; }

 private:
  using Generator = models::Generator;

  std::shared_ptr<Generator> build(at::ScalarType dtype, const runtime::Plan& plan) const;
  std::unique_ptr<runtime::Runner> runner_for(const std::shared_ptr<Generator>& generator, at::ScalarType dtype,
                                              const runtime::Plan& plan) const;
  runtime::Pending submit(std::vector<uint32_t> seeds);
  void deliver(std::span<const uint32_t> seeds, const runtime::Pending& batch, const Sink& sink);
  at::Tensor render_in_float32(uint32_t seed);

  weights::GeneratorModel model_;
  Outline outline_;
  PictureSettings settings_;
  bool reference_ops_;
  runtime::Target target_;
  runtime::Plan plan_;
  std::shared_ptr<Generator> generator_;
  std::unique_ptr<runtime::Runner> runner_, float32_runner_;
};

}  // namespace gan::pipelines
